"""The per-track bookkeeping that every motion network shares. It needs no torch."""

from pathlib import Path
from typing import Self

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.boxes import displace, displacement, is_proper, warp_boxes
from spikingmot.errors import InputError
from spikingmot.predictors.base import State
from spikingmot.predictors.runtime import OnnxRunner, Runner

RowShapes = dict[str, tuple[int, ...]]


def interface(history: int, memory_size: int) -> tuple[RowShapes, list[str]]:
    """A motion network's inputs, with the shape of one track's row, and its outputs.

    `steps` holds the last displacements (Eq. 6), oldest first, and `step` is the next one.
    A network with a memory also gets it back, with the `error` of its last prediction (Eq. 13)
    and a flag that says whether a box was `matched`. All inputs are zero for a new track.
    """
    if not memory_size:
        return {"steps": (history, 4)}, ["step"]
    inputs = {"steps": (history, 4), "error": (4,), "matched": (1,), "memory": (memory_size,)}
    return dict(inputs), ["step", "next_memory"]


class LearnedPredictor:
    """A `Predictor` that makes one network call a frame, for all tracks together.

    An unmatched track goes on from its own prediction.
    """

    def __init__(self, runner: Runner, row_shapes: RowShapes) -> None:
        self.runner, self.row_shapes = runner, row_shapes

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read an exported motion network."""
        runner = OnnxRunner(path)
        shapes = runner.row_shapes
        history, memory_size = ((shapes.get(name) or (0,))[0] for name in ("steps", "memory"))
        if (shapes, runner.outputs) != interface(history, memory_size):
            raise InputError(f"{path} is not a motion network: its inputs are {list(shapes)}.")
        return cls(runner, shapes)

    def start(self, boxes: Floats) -> State:
        inputs = {k: np.zeros((len(boxes), *v), np.float32) for k, v in self.row_shapes.items()}
        return {"last": boxes.copy(), "expected": boxes.copy(), **inputs}

    def warp(self, state: State, warps: Floats) -> None:
        # Displacements are relative to the box, so pan and zoom leave the history as it is.
        state["last"] = _proper_or(warp_boxes(state["last"], warps), state["last"])

    def predict(self, state: State) -> Floats:
        if len(state["last"]):
            outputs = self.runner({name: state[name] for name in self.row_shapes})
            state["expected"] = _proper_or(displace(state["last"], outputs["step"]), state["last"])
            if "memory" in state:
                state["memory"] = outputs["next_memory"]
        return state["expected"]

    def correct(self, state: State, matches: Ints, boxes: Floats) -> Floats:
        matched = matches >= 0
        current = state["expected"].copy()
        current[matched] = boxes[matches[matched]]
        newest = displacement(state["last"], current)[:, None]
        state["steps"] = np.concatenate([state["steps"][:, 1:], newest], 1, dtype=np.float32)
        if "memory" in state:
            state["error"] = displacement(state["expected"], current).astype(np.float32)
            state["matched"] = matched[:, None].astype(np.float32)
        state["last"] = current
        return current


def _proper_or(boxes: Floats, fallback: Floats) -> Floats:
    """Keeps a track where it was, whatever a network or a camera warp does to it."""
    return np.where(is_proper(boxes)[:, None], boxes, fallback)
