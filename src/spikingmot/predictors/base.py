"""What the tracking loop asks of a motion predictor."""

from typing import Any, Protocol

from numpy.typing import NDArray

from spikingmot.arrays import Floats, Ints

State = dict[str, NDArray[Any]]
"""Named arrays with one row per track. The loop selects and appends rows as tracks end and start,
so a predictor itself remembers nothing."""


class Predictor(Protocol):
    """Each frame, the loop calls `warp` if the camera moved, then `predict`, then `correct`.

    They change `state` in place, or replace its arrays. Boxes are float64 (n, 4) corners, and
    there may be no rows at all.
    """

    def start(self, boxes: Floats) -> State:
        """Rows for tracks that begin at `boxes`, in arrays of their own."""

    def warp(self, state: State, warps: Floats) -> None:
        """Carry each track into the new frame's coordinates by its (2, 3) affine warp."""

    def predict(self, state: State) -> Floats:
        """Advance one frame and return where each track is expected."""

    def correct(self, state: State, matches: Ints, boxes: Floats) -> Floats:
        """Show track i the box `boxes[matches[i]]`, or none if that is -1.

        Returns the best estimate of each track's box in this frame.
        """
