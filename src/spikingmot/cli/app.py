"""The subcommands under one name, with messages in place of tracebacks."""

import logging
import warnings
from typing import Annotated

import typer

from spikingmot.cli.draw import draw
from spikingmot.cli.evaluate import evaluate
from spikingmot.cli.pack import pack
from spikingmot.cli.terminal import Messages
from spikingmot.cli.track import track
from spikingmot.errors import InputError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(track)
app.command("eval")(evaluate)
app.command()(draw)
app.command()(pack)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"spikingmot {version('spikingmot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Track, score, draw and pack boxes in the MOTChallenge format.

    Exit codes: 0 success, 1 an unusable input or output, 2 a wrong option, 130 interrupted.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a subcommand and exit."""
    log, messages = logging.getLogger("spikingmot"), Messages()
    log.addHandler(messages)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log.warning(message)
            app(arguments, prog_name="spikingmot")
    except (InputError, OSError) as error:
        log.error(error)
        raise SystemExit(1) from None
    finally:
        log.removeHandler(messages)
