"""Association by overlap, in stages: each stage matches what the earlier ones left."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.data.sequence import NO_ID
from spikingmot.predictors.base import State
from spikingmot.tracking.assignment import Matching
from spikingmot.tracking.association import Association, overlaps
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.tracks import ID, MISSES, Detections, Tracks

# The kinds of track, which combine with `|`.
ACTIVE, LOST, TENTATIVE = 1, 2, 4
CONFIRMED = ACTIVE | LOST
ANY = CONFIRMED | TENTATIVE


class Stage(NamedTuple):
    """One assignment, in which a pair gains its similarity less `min_similarity`."""

    tracks: int
    min_similarity: float
    min_score: float = 0.0
    max_score: float = 2.0  # exclusive; scores reach 1
    fuse_score: bool = False  # the similarity is IoU × score, not IoU


@dataclass(frozen=True)
class Cascade(Association):
    """With `weigh_height`, an IoU is multiplied by that of the two boxes' vertical extents.

    Height tells how near an object is, and changes less than width does (Hybrid-SORT, Yang et al.).
    """

    stages: tuple[Stage, ...]
    life_cycle: LifeCycle
    weigh_height: bool = False

    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        boxes, scores, classes, streams, _ = detections
        rows, columns, ious = overlaps(tracks.life, predicted, boxes, classes, streams)
        if self.weigh_height:
            _weigh_by_height(ious, predicted, rows, boxes, columns)
        matching = Matching(len(predicted), len(boxes))
        for stage in self.stages:
            gains = stage_gains(tracks.life, scores, rows, columns, ious, *stage)
            matching.assign(rows, columns, gains)
        return matching.detection_of_track, scores


@kernel
def _weigh_by_height(ious: Floats, a: Floats, rows_a: Ints, b: Floats, rows_b: Ints) -> None:
    for pair in range(len(ious)):
        i, j = rows_a[pair], rows_b[pair]
        shared = min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1])
        ious[pair] *= shared / (max(a[i, 3], b[j, 3]) - min(a[i, 1], b[j, 1]))


@kernel
def stage_gains(
    life: Ints,
    scores: Floats,
    tracks: Ints,
    detections: Ints,
    ious: Floats,
    kinds: int,
    min_similarity: float,
    min_score: float,
    max_score: float,
    fuse_score: bool,
) -> Floats:
    """What each pair gains in a `Stage`, whose fields are the last arguments."""
    gains = np.zeros(len(ious))
    for pair in range(len(ious)):
        track, score = tracks[pair], scores[detections[pair]]
        kind = TENTATIVE if life[track, ID] == NO_ID else LOST if life[track, MISSES] else ACTIVE
        if kind & kinds and min_score <= score < max_score:
            gains[pair] = ious[pair] * (score if fuse_score else 1.0) - min_similarity
    return gains
