"""Importing libraries that only an optional part of the installation brings."""

from collections.abc import Iterator
from contextlib import contextmanager

from spikingmot.errors import InputError


@contextmanager
def video_extra() -> Iterator[None]:
    """Turn a missing module inside the block into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"Working on frames needs the module {error.name}. "
            'Install it with: pip install "spikingmot[video]"'
        ) from error
