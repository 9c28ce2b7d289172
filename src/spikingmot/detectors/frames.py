"""What all detectors on frames share: choosing classes, suppression, and running over a dataset."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.boxes import is_proper, to_ltwh
from spikingmot.data.dataset import Dataset
from spikingmot.data.frames import Pixels, from_images
from spikingmot.data.sequence import BoxTable
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

MAX_BOXES = 1_000  # a frame, best first


class Found(NamedTuple):
    """One frame's detections, in the order of `Tracker.update`'s arguments."""

    boxes: Floats
    scores: Floats
    classes: Ints


class FrameDetector(ABC):
    """Call it on an RGB frame, or `detect` a dataset. Its network loads on first use.

    Args:
        source: Where the weights are.
        classes: The names or numbers of the classes to keep. None keeps all.
        min_score: Low by default, since trackers use doubtful boxes to keep tracks going.
        max_overlap: Of two boxes with a greater IoU the weaker goes, whatever their classes: a
            van that is called both car and truck would otherwise get two tracks.
    """

    def __init__(
        self,
        source: str | Path,
        classes: Iterable[str | int] | str | int | None = None,
        min_score: float = 0.1,
        max_overlap: float = 0.7,
    ) -> None:
        self.source = str(source)
        if isinstance(classes, str | int):
            classes = [classes]
        self.classes = None if classes is None else [str(name) for name in classes]
        self.min_score = min_score
        self.max_overlap = max_overlap

    @property
    @abstractmethod
    def names(self) -> list[str]:
        """The name of each class number."""

    @abstractmethod
    def propose(self, image: Pixels) -> Found:
        """The network's boxes in the image's pixels, before thresholds and suppression."""

    def fingerprint(self) -> object:
        """Whatever else decides the boxes, for the cache."""
        source = Path(self.source)
        digests = []
        for path in sorted(source.iterdir()) if source.is_dir() else [source]:
            if path.is_file():
                with path.open("rb") as file:
                    digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return digests or self.source

    @cached_property
    def wanted(self) -> Ints:
        """The numbers of the classes to keep."""
        if self.classes is None:
            return np.arange(len(self.names))
        known = {name.lower(): number for number, name in enumerate(self.names)}
        listed = list(known)
        known |= {str(number): number for number in range(len(self.names))}
        for name in self.classes:
            if name.lower() not in known:
                close = get_close_matches(name.lower(), listed)
                advice = f"Did you mean {close[0]!r}?" if close else f"It has {', '.join(listed)}."
                raise InputError(f"{self.source} has no class {name!r}. {advice}")
        return np.array([known[name.lower()] for name in self.classes])

    def __call__(self, image: Pixels) -> Found:
        with video_extra():
            import cv2
        if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8:
            raise InputError(
                f"A frame must be (height, width, 3) uint8 RGB, not {image.shape} {image.dtype}."
            )
        wanted = self.wanted
        boxes, scores, classes = self.propose(image)
        boxes, scores = np.array(boxes, np.float64, order="C"), scores.astype(np.float64)
        usable = (scores >= self.min_score) & np.isin(classes, wanted) & is_proper(boxes)
        rows = np.flatnonzero(usable)
        candidates = to_ltwh(boxes[rows]).tolist(), scores[rows].tolist()
        kept = rows[list(cv2.dnn.NMSBoxes(*candidates, 0.0, self.max_overlap))[:MAX_BOXES]]
        return Found(boxes[kept], scores[kept], classes[kept].astype(np.int64))

    def detect(self, dataset: Dataset, split: str) -> list[BoxTable]:
        """Boxes for a benchmark, all of class 1. They are kept on disk, sequence by sequence."""
        options = (self.classes, self.min_score, self.max_overlap)
        settings = (type(self).__name__, self.fingerprint(), options)
        arrays = (
            from_images(sequence, "detections", settings, self._rows)
            for sequence in dataset.sequences(split)
        )
        return [BoxTable.build(rows[:, 0], rows[:, 1:5], scores=rows[:, 5]) for rows in arrays]

    def _rows(self, images: Iterator[Pixels]) -> Floats:
        return np.concatenate(
            [
                np.column_stack([np.full(len(scores), frame), boxes, scores])
                for frame, (boxes, scores, _) in enumerate(map(self, images), 1)
            ]
        )


def weights_file(source: str | Path | None, what: str) -> Path:
    """`source` as the path of a file that exists, or an error that says `what` to supply."""
    if source is None:
        raise InputError(f"This detector needs {what}. Name it with detector.source=FILE.")
    if not (path := Path(source).expanduser()).is_file():
        raise InputError(f"There is no file {path}. This detector needs {what}.")
    return path
