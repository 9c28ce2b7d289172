"""What the tracking loop asks of an association, and the candidate pairs that most start from."""

from abc import ABC, abstractmethod

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import iou, overlapping_pairs
from spikingmot.predictors.base import State
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.tracks import CLASS, STREAM, Detections, Tracks


class Association(ABC):
    """Decides which detection continues which track.

    Like a predictor it remembers nothing itself: what it knows of each track is in
    `tracks.memory`, and what it knows of each stream is in `scene`.
    """

    life_cycle: LifeCycle

    def open(self, fps: Floats) -> State:
        """The `scene`, one row per stream, before the first frame."""
        return {}

    def start(self, detections: Detections, scene: State) -> State:
        """Memory rows for tracks that begin at `detections`."""
        return {}

    def warp(self, memory: State, warps: Floats) -> None:  # noqa: B027
        """Carry each track's memory into the new frame's coordinates."""

    @abstractmethod
    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        """Match one frame, and update the memory and the scene with it.

        Returns each track's detection, or -1, and the score by which the life cycle should judge
        each detection.
        """


@kernel
def overlaps(
    life: Ints, track_boxes: Floats, boxes: Floats, classes: Ints, streams: Ints
) -> tuple[Ints, Ints, Floats]:
    """The tracks and detections of one stream and class that overlap, and their IoU."""
    tracks, detections = overlapping_pairs(track_boxes, life[:, STREAM].copy(), boxes, streams)
    ious, count = np.empty(len(tracks)), 0
    for pair in range(len(tracks)):
        track, detection = tracks[pair], detections[pair]
        if life[track, CLASS] == classes[detection]:
            tracks[count], detections[count] = track, detection
            ious[count] = iou(track_boxes, track, boxes, detection)
            count += 1
    return tracks[:count], detections[:count], ious[:count]
