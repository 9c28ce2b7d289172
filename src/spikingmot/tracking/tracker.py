"""The streaming tracker: one video, one frame at a time."""

import os
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import is_proper
from spikingmot.data.sequence import NO_ID, BoxTable
from spikingmot.errors import InputError
from spikingmot.tracking import inputs
from spikingmot.tracking.loop import NO_DETECTIONS, TrackingLoop
from spikingmot.tracking.model import load_model
from spikingmot.tracking.scores import rescale
from spikingmot.tracking.tracks import Detections

MAX_FPS = 1_000
_PATIENCE = 30  # frames with boxes but no track, after which the caller is told


class Tracker:
    """Gives each detected box an id that lasts from frame to frame.

    Args:
        model: A shipped model (`default`, `dancetrack`, `sportsmot`, `mot17`), a classical tracker
            (`sort`, `bytetrack`, `ocsort`, `botsort`, `deepsort`), or a job's folder.
        fps: The rate at which frames are numbered, which sets how far objects can move between
            them and how many frames a lost track is kept.

    Use one tracker per video. Trackers share no state, and can be pickled at any frame.
    """

    def __init__(self, model: str | os.PathLike[str] = "default", fps: float = 30) -> None:
        if not (isinstance(fps, int | float | np.number) and 0 < fps <= MAX_FPS):
            raise InputError(f"fps must be above 0 and at most {MAX_FPS:,}, not {fps!r}.")
        self.fps: float = fps
        self._model = load_model(model)
        self.uses_embeddings: bool = getattr(self._model.association, "uses_embeddings", False)
        self.reset()

    def reset(self) -> None:
        """Forget everything, to begin another video. Ids count from 1 again."""
        self._loop = TrackingLoop(*self._model, np.array([self.fps], float))
        self._frame: int | None = None
        self._peak_score = np.zeros(1)
        self._embedding_width: int | None = None
        self._proper_lead = 0  # how many more proper boxes than inverted ones there have been
        self._fruitless_frames: int | None = 0  # None once there has been a track

    def update(
        self,
        boxes_xyxy: ArrayLike,
        scores: ArrayLike | None = None,
        classes: ArrayLike | None = None,
        frame: int | None = None,
        *,
        warp: ArrayLike | None = None,
        embeddings: ArrayLike | None = None,
    ) -> Ints:
        """Track one frame. Call it for frames without boxes too, or pass `frame`.

        Args:
            boxes_xyxy: (n, 4) rows of x1, y1, x2, y2, as a list, an array or a tensor.
            scores: (n,) confidences, usually from 0 to 1. Without them, all count as 1.
            classes: (n,) whole numbers. A track never changes class.
            frame: This frame's number. Frames skipped since the last call count as empty.
            warp: The camera's (2, 3) affine motion from the previous call's frame to this one.
            embeddings: (n, width) appearance vectors, for `deepsort`.

        Returns:
            One id per box, in input order, or -1 for a box that is not taken for a tracked object.

        Raises:
            InputError: An argument is malformed. The tracker is then as it was before the call.
        """
        boxes = inputs.as_boxes(boxes_xyxy)
        count = len(boxes)
        streams = np.zeros(count, np.int64)
        confidences = (
            np.ones(count) if scores is None else inputs.as_column(scores, "scores", count)
        )
        kinds = streams if classes is None else inputs.as_classes(classes, count)
        appearance = None if embeddings is None else inputs.as_embeddings(embeddings, count)
        warps = None if warp is None else inputs.as_warps(warp)
        if self.uses_embeddings and count:
            self._embedding_width = inputs.embedding_width(appearance, self._embedding_width)
        self._advance_to(frame)

        if _all_proper(boxes):
            self._proper_lead += count
            confidences = rescale(confidences, streams, self._peak_score)
            ids = self._loop.step(Detections(boxes, confidences, kinds, streams, appearance), warps)
        else:
            ids = self._step_proper(
                Detections(boxes, confidences, kinds, streams, appearance), warps
            )
        if self._fruitless_frames is not None and count:
            self._watch_for_first_track(ids, self._fruitless_frames + 1)
        return ids

    def _advance_to(self, frame: int | None) -> None:
        if frame is None:
            self._frame = (self._frame or 0) + 1
            return
        if isinstance(frame, str) or frame % 1 != 0:
            raise InputError(f"frame must be a whole number, not {frame!r}.")
        if self._frame is not None:
            if frame <= self._frame:
                raise InputError(
                    f"Frame {frame} came after frame {self._frame}, but frame numbers must rise. "
                    "Call reset() to begin another video."
                )
            for _ in range(self._frame + 1, int(frame)):
                if not len(self._loop.tracks):  # with no track left, empty frames change nothing
                    break
                self._loop.step(NO_DETECTIONS)
        self._frame = int(frame)

    def _step_proper(self, detections: Detections, warps: Floats | None) -> Ints:
        """Track a frame in which some boxes are degenerate, as if they were not there."""
        rows = np.flatnonzero(is_proper(detections.boxes))
        inverted = (detections.boxes[:, 2:] < detections.boxes[:, :2]).any(axis=1).sum()
        self._proper_lead += len(rows) - int(inverted)
        if self._proper_lead < 0:
            warnings.warn(
                "Most boxes have x2 < x1 or y2 < y1, and get no id. They look like left, top, "
                "width, height: pass x1, y1, x2, y2 instead.",
                stacklevel=3,
            )
        proper = detections.take(rows)
        scores = rescale(proper.scores, proper.streams, self._peak_score)
        ids = np.full(len(detections.boxes), NO_ID)
        ids[rows] = self._loop.step(proper._replace(scores=scores), warps)
        return ids

    def _watch_for_first_track(self, ids: Ints, frames: int) -> None:
        self._fruitless_frames = None if ids.max() != NO_ID else frames
        if self._fruitless_frames == _PATIENCE:
            warnings.warn(
                f"{_PATIENCE} frames with boxes have started no track. The highest score so far "
                f"is {self._peak_score[0]:.3g}; scores should run from 0 to 1.",
                stacklevel=3,
            )


@kernel
def _all_proper(boxes: Floats) -> bool:
    return bool(is_proper(boxes).all())


def track_table(
    tracker: Tracker, detections: BoxTable, on_frame: Callable[[], object] | None = None
) -> BoxTable:
    """The rows of one video's `detections` that `tracker` gives an id, with it.

    `on_frame` is called after each frame that has boxes.
    """
    ids = np.full(len(detections), NO_ID)
    frames, starts = np.unique(detections.frames, return_index=True)
    bounds = [*starts.tolist(), len(detections)]
    for frame, rows in zip(frames.tolist(), map(slice, bounds, bounds[1:]), strict=True):
        boxes, scores = detections.boxes[rows], detections.scores[rows]
        ids[rows] = tracker.update(boxes, scores, detections.classes[rows], frame)
        if on_frame:
            on_frame()
    return replace(detections, ids=ids)[ids != NO_ID]
