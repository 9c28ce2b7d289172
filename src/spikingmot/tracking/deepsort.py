"""DeepSORT: matching by appearance, inside a gate on motion."""

from dataclasses import dataclass

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import from_cxcywh, to_cxcywh
from spikingmot.data.sequence import NO_ID
from spikingmot.errors import InputError
from spikingmot.predictors.base import State
from spikingmot.predictors.kalman import VALUE, VALUE_VARIANCE, KalmanPredictor
from spikingmot.tracking.assignment import Matching
from spikingmot.tracking.association import Association, overlaps
from spikingmot.tracking.cascade import ACTIVE, TENTATIVE, Stage, stage_gains
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.tracks import HITS, ID, MISSES, Detections, Tracks

# The gate needs a covariance, which not every predictor has, so it runs a filter of its own.
_FILTER = KalmanPredictor("xyah")
_POSITION_NOISE, _ASPECT_NOISE = 1 / 20, 0.1


@dataclass(frozen=True)
class DeepSort(Association):
    """Confirmed tracks match by appearance, the most recently seen first; the rest by overlap."""

    max_distance: float
    max_mahalanobis: float
    gallery_size: int
    overlap_stage: Stage
    life_cycle: LifeCycle

    uses_embeddings = True

    def start(self, detections: Detections, scene: State) -> State:
        gallery = np.repeat(_unit_vectors(detections)[:, :, None], self.gallery_size, axis=2)
        return _FILTER.start(detections.boxes) | {"gallery": gallery}

    def warp(self, memory: State, warps: Floats) -> None:
        _FILTER.warp(memory, warps)

    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        boxes, scores, classes, streams, _ = detections
        life, gallery, vectors = tracks.life, tracks.memory["gallery"], _unit_vectors(detections)
        _FILTER.predict(tracks.memory)
        matching = Matching(len(life), len(boxes))

        rows, columns = self._plausible_pairs(tracks, detections)
        gains = self.max_distance - _least_distances(gallery, vectors, rows, columns)
        for misses in np.unique(life[rows, MISSES]):
            matching.assign(rows, columns, np.where(life[rows, MISSES] == misses, gains, 0.0))

        rows, columns, ious = overlaps(life, predicted, boxes, classes, streams)
        gains = stage_gains(life, scores, rows, columns, ious, *self.overlap_stage)
        matching.assign(rows, columns, gains)

        matches = matching.detection_of_track
        _FILTER.correct(tracks.memory, matches, boxes)
        if len(life) and len(boxes):
            seen = np.flatnonzero(matches >= 0)
            gallery[seen, :, life[seen, HITS] % self.gallery_size] = vectors[matches[seen]]
        return matches, scores

    def _plausible_pairs(self, tracks: Tracks, detections: Detections) -> tuple[Ints, Ints]:
        """Confirmed tracks, and the confident detections inside their Mahalanobis gates."""
        filters = tracks.memory["filter"]
        expected = filters[:, VALUE]
        noise = np.repeat(expected[:, 3:] * _POSITION_NOISE, 4, axis=1)
        noise[:, 2] = _ASPECT_NOISE
        variances = filters[:, VALUE_VARIANCE] + noise**2

        reach = np.sqrt(self.max_mahalanobis * variances[:, :2])
        gates = from_cxcywh(np.hstack([expected[:, :2], 2 * reach]))
        boxes, scores, classes, streams, _ = detections
        rows, columns, _ = overlaps(tracks.life, gates, boxes, classes, streams)
        measured = to_cxcywh(boxes)
        measured[:, 2] /= measured[:, 3]
        distances = ((measured[columns] - expected[rows]) ** 2 / variances[rows]).sum(axis=1)
        kept = (
            (distances <= self.max_mahalanobis)
            & (tracks.life[rows, ID] != NO_ID)
            & (scores[columns] >= self.overlap_stage.min_score)
        )
        return rows[kept], columns[kept]


def deepsort(
    min_score: float = 0.3,
    max_distance: float = 0.2,
    max_mahalanobis: float = 9.4877,
    gallery_size: int = 100,
    gate: float = 0.3,
    confirm_hits: int = 3,
    max_lost_seconds: float = 1,
) -> DeepSort:
    """DeepSORT with its published thresholds.

    Args:
        max_distance: The largest cosine distance to one of a track's last `gallery_size` vectors.
        max_mahalanobis: Squared; the default holds 95% of true matches in four dimensions.
        gate: The least IoU in the stage that matches by overlap.
    """
    stage = Stage(ACTIVE | TENTATIVE, gate, min_score)
    life_cycle = LifeCycle(min_score, confirm_hits, max_lost_seconds)
    return DeepSort(max_distance, max_mahalanobis, gallery_size, stage, life_cycle)


def _unit_vectors(detections: Detections) -> Floats:
    """The embeddings at length 1. One that is zero or not finite resembles nothing."""
    if len(detections.boxes) == 0:
        return np.empty((0, 0), np.float32)
    if detections.embeddings is None:
        raise InputError("DeepSORT needs an appearance vector for each box.")
    vectors = detections.embeddings.astype(np.float32)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


@kernel
def _least_distances(gallery: Floats, vectors: Floats, tracks: Ints, detections: Ints) -> Floats:
    """Each pair's least cosine distance. `gallery` is (tracks, width, gallery size)."""
    distances = np.empty(len(tracks))
    for pair in range(len(tracks)):
        track, cosines = tracks[pair], np.zeros(gallery.shape[2], np.float32)
        for index in range(gallery.shape[1]):
            value = vectors[detections[pair], index]
            for entry in range(len(cosines)):
                cosines[entry] += value * gallery[track, index, entry]
        distances[pair] = 1 - cosines.max()
    return distances
