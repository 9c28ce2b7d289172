"""The one tracking loop: predict, associate, correct, and start and end tracks."""

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.predictors.base import Predictor
from spikingmot.tracking.association import Association
from spikingmot.tracking.life_cycle import advance_lives
from spikingmot.tracking.tracks import LIFE_COLUMNS, STREAM, Detections, Tracks

NO_DETECTIONS = Detections(np.empty((0, 4)), np.empty(0), np.empty(0, int), np.empty(0, int))


class TrackingLoop:
    """Tracks any number of independent streams, which advance together a frame at a time.

    Args:
        fps: Each stream's frame rate.
    """

    def __init__(self, predictor: Predictor, association: Association, fps: Floats) -> None:
        self.predictor = predictor
        self.association = association
        self.counters = association.life_cycle.counters(fps)
        self.scene = association.open(fps)
        self.tracks = self._start(np.empty((0, LIFE_COLUMNS), np.int64), NO_DETECTIONS)

    def step(self, detections: Detections, warps: Floats | None = None) -> Ints:
        """Track one frame and return each detection's id, or -1.

        Args:
            detections: Proper boxes only, with scores from 0 to 1.
            warps: (streams, 2, 3), each camera's affine motion since the previous frame.
        """
        tracks, rules = self.tracks, self.association.life_cycle
        if warps is not None:
            warps = warps[tracks.life[:, STREAM]]
            self.predictor.warp(tracks.motion, warps)
            self.association.warp(tracks.memory, warps)
        predicted = self.predictor.predict(tracks.motion)
        matches, scores = self.association.match(tracks, predicted, detections, self.scene)
        self.predictor.correct(tracks.motion, matches, detections.boxes)
        ids, survivors, births, born = advance_lives(
            tracks.life,
            self.counters,
            matches,
            scores,
            detections.classes,
            detections.streams,
            rules.birth_score,
            rules.confirm_hits,
            rules.report_score,
            rules.confirm_score,
        )
        if len(survivors) < len(matches):
            tracks.keep(survivors)
        if len(births):
            tracks.extend(self._start(born, detections.take(births)))
        return ids

    def close(self, stream: int) -> None:
        """End the tracks of a stream that has no more frames."""
        self.tracks.keep(np.flatnonzero(self.tracks.life[:, STREAM] != stream))

    def _start(self, life: Ints, detections: Detections) -> Tracks:
        motion = self.predictor.start(detections.boxes)
        return Tracks(life, motion, self.association.start(detections, self.scene))
