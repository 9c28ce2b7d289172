"""Writing a file so that it appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from spikingmot.errors import InputError


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Give a temporary path with the same name, and move it to `path` if the block succeeds."""
    check_replaceable(Path(path))
    target = Path(path).resolve()  # write through a link, not over it
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent, prefix=".partial-") as folder:
        temporary = Path(folder, Path(path).name)
        yield temporary
        temporary.replace(target)


def check_replaceable(path: Path) -> None:
    """Refuse a folder, a pipe or a device: moving a file there would fail, or destroy it."""
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it exists and is not an ordinary file.")
