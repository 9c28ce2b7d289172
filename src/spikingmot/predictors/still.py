"""The baseline without motion."""

from dataclasses import dataclass

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import warp_boxes
from spikingmot.predictors.base import State


@dataclass(frozen=True)
class NoMotion:
    """Expects each track where it was last seen."""

    macs_per_track = 0

    def start(self, boxes: Floats) -> State:
        return {"box": boxes.copy()}

    def warp(self, state: State, warps: Floats) -> None:
        state["box"] = warp_boxes(state["box"], warps)

    def predict(self, state: State) -> Floats:
        return state["box"]

    def correct(self, state: State, matches: Ints, boxes: Floats) -> Floats:
        state["box"] = replace_matched(state["box"], matches, boxes)
        return state["box"]


@kernel
def replace_matched(held: Floats, matches: Ints, boxes: Floats) -> Floats:
    """A copy of the tracks' `held` boxes, with each matched one replaced by its detection."""
    held = held.copy()
    for track in range(len(held)):
        if matches[track] >= 0:
            for edge in range(4):
                held[track, edge] = boxes[matches[track], edge]
    return held
