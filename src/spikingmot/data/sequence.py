"""The two records that every stage passes on: a table of boxes, and a video sequence."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from spikingmot.arrays import Bools, Floats, Ints

NO_ID = -1


@dataclass(frozen=True, eq=False)
class BoxTable:
    """Ground truth, detections or tracks: one row per box, sorted by frame."""

    frames: Ints
    ids: Ints  # NO_ID for a box without an identity
    boxes: Floats  # (n, 4) x1, y1, x2, y2
    scores: Floats  # -1 for no score; in ground truth, 0 marks a box that scoring ignores
    classes: Ints

    @classmethod
    def build(
        cls,
        frames: ArrayLike,
        boxes: ArrayLike,
        ids: ArrayLike = NO_ID,
        scores: ArrayLike = 1.0,
        classes: ArrayLike = 1,
    ) -> Self:
        """Make a table from rows in any order. A single value fills its whole column."""
        frames = np.asarray(frames, np.int64)
        order = np.argsort(frames, kind="stable")

        def column(values: ArrayLike, dtype: type) -> Any:
            return np.broadcast_to(np.asarray(values, dtype), frames.shape)[order]

        return cls(
            frames[order],
            column(ids, np.int64),
            np.asarray(boxes, np.float64).reshape(-1, 4)[order],
            column(scores, np.float64),
            column(classes, np.int64),
        )

    @classmethod
    def merge(cls, tables: Iterable[Self]) -> Self:
        """All the rows of `tables` in one table."""
        parts = [cls.build([], []), *tables]
        return cls.build(
            **{f.name: np.concatenate([getattr(t, f.name) for t in parts]) for f in fields(cls)}
        )

    def __len__(self) -> int:
        return len(self.frames)

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def frame_starts(self, length: int) -> Ints:
        """Offsets such that frame f, from 1 to `length`, holds rows `starts[f - 1]:starts[f]`."""
        return np.searchsorted(self.frames, np.arange(1, length + 2))

    def window(self, first: int, length: int) -> Self:
        """The rows of `length` frames from `first` on, renumbered from 1."""
        part = self[slice(*np.searchsorted(self.frames, [first, first + length]))]
        return replace(part, frames=part.frames - (first - 1))


@dataclass(frozen=True, eq=False)
class Sequence:
    """One video, whose frames count from 1 to `length`."""

    name: str
    length: int
    fps: float
    width: int
    height: int
    truth: BoxTable  # as annotated, with ignored boxes and distractor classes
    warps: Floats | None = None  # (length, 2, 3): row f - 1 maps frame f - 1 onto frame f
    images: tuple[Path, ...] = ()  # one file per frame, where the user has them
    first_frame: int = 1  # the number that frame 1 has in the video's files

    @property
    def objects(self) -> BoxTable:
        """The annotated boxes that a tracker should find."""
        return self.truth[(self.truth.scores != 0) & (self.truth.classes == 1)]

    def cut(self, first: int, last: int) -> Self:
        """Frames `first` to `last`, inclusive, as a sequence of their own."""
        return replace(
            self,
            length=last - first + 1,
            truth=self.truth.window(first, last - first + 1),
            warps=None if self.warps is None else self.warps[first - 1 : last],
            images=self.images[first - 1 : last],
            first_frame=self.first_frame + first - 1,
        )


def digest(tables: Iterable[BoxTable], salt: bytes = b"") -> str:
    """A checksum of every value in `tables`, to tell whether earlier work on them still holds."""
    columns = (getattr(table, field.name) for table in tables for field in fields(table))
    checksum = hashlib.sha256(salt)
    for column in columns:
        checksum.update(column.tobytes())
    return checksum.hexdigest()
