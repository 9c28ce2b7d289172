"""The records of the tracking loop: live tracks as rows of arrays, and one frame's detections."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.predictors.base import State

# Columns of `Tracks.life`. A track is tentative until it has an id, and lost while it has misses.
STREAM, CLASS, ID, HITS, MISSES = range(5)
LIFE_COLUMNS = 5


class Detections(NamedTuple):
    """The current frame of every stream. A stream is one video; rows are sorted by it."""

    boxes: Floats
    scores: Floats
    classes: Ints
    streams: Ints
    embeddings: Floats | None = None

    def take(self, rows: Ints | slice) -> "Detections":
        return Detections._make(None if column is None else column[rows] for column in self)


@dataclass
class Tracks:
    """Every live track of every stream, one row each."""

    life: Ints
    motion: State  # the predictor's
    memory: State  # the association's

    def __len__(self) -> int:
        return len(self.life)

    def keep(self, rows: Ints) -> None:
        self.life = self.life.take(rows, axis=0)
        for state in (self.motion, self.memory):
            for name, values in state.items():
                state[name] = values.take(rows, axis=0)

    def extend(self, born: "Tracks") -> None:
        if not len(self):  # only now may the shapes change: embeddings come in any width
            self.life, self.motion, self.memory = born.life, born.motion, born.memory
            return
        self.life = np.concatenate((self.life, born.life))
        for state, new in ((self.motion, born.motion), (self.memory, born.memory)):
            for name, values in state.items():
                state[name] = np.concatenate((values, new[name]))
