"""Multi-object tracking with spiking networks."""

from typing import TYPE_CHECKING, Any

from spikingmot.errors import InputError

if TYPE_CHECKING:
    from spikingmot.tracking.tracker import Tracker

__all__ = ["InputError", "Tracker"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `spikingmot --help` does not wait for numba.
    if name == "Tracker":
        from spikingmot.tracking.tracker import Tracker

        return Tracker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
