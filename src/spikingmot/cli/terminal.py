"""What the subcommands share: messages, progress bars and the guard on outputs."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import typer

from spikingmot.data.atomic import check_replaceable
from spikingmot.errors import InputError


class Messages(logging.Handler):
    """Prints `Warning: ...` and `Error: ...` on whatever standard error is at the time."""

    def emit(self, record: logging.LogRecord) -> None:
        say(f"{record.levelname.capitalize()}: {record.getMessage()}")


def say(message: str) -> None:
    """Standard output is kept for results, so that it can be piped."""
    typer.echo(message, err=True)


@contextmanager
def progress(label: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Show a bar on a terminal, and give the function that advances it by one."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        yield partial(bar.advance, bar.add_task(label, total=total))


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is an input under any name, or is not a file."""

    def identity(path: Path) -> tuple[int, int]:
        return path.stat().st_dev, path.stat().st_ino

    sources = {identity(path) for path in inputs if path.exists()}
    for output in outputs:
        check_replaceable(output)
        if output.exists() and identity(output) in sources:
            raise InputError(
                f"{output} is an input, and is never overwritten. Choose another name."
            )
        blocker = next(folder for folder in output.absolute().parents if folder.exists())
        if not blocker.is_dir():
            raise InputError(f"Cannot write {output}: {blocker} is a file, not a folder.")
