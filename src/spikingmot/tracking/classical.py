"""The associations that match by overlap, with their thresholds.

Shared arguments: detections that score `high_score` or more are matched first, and those down to
`low_score` only keep active tracks going. A pair needs an IoU above the gate of its stage. The
rest are the fields of `LifeCycle`.
"""

from spikingmot.tracking.cascade import ACTIVE, ANY, CONFIRMED, LOST, TENTATIVE, Cascade, Stage
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.observation_centric import ObservationCentric


def sort(
    gate: float = 0.3, birth_score: float = 0.25, confirm_hits: int = 3, max_lost_seconds: float = 1
) -> Cascade:
    """SORT: one assignment of all tracks to all detections."""
    return Cascade((Stage(ANY, gate),), LifeCycle(birth_score, confirm_hits, max_lost_seconds))


def bytetrack(
    high_score: float = 0.6,
    low_score: float = 0.1,
    gate: float = 0.1,
    low_gate: float = 0.5,
    tentative_gate: float = 0.3,
    fuse_score: bool = True,
    weigh_height: bool = False,
    birth_score: float = 0.7,
    confirm_hits: int = 2,
    max_lost_seconds: float = 1,
) -> Cascade:
    """ByteTrack's stages, which BoT-SORT and TrackSSM use too, with other gates."""
    stages = (
        Stage(CONFIRMED, gate, high_score, fuse_score=fuse_score),
        Stage(ACTIVE, low_gate, low_score, high_score),
        Stage(TENTATIVE, tentative_gate, high_score, fuse_score=fuse_score),
    )
    return Cascade(stages, LifeCycle(birth_score, confirm_hits, max_lost_seconds), weigh_height)


def ocsort(
    high_score: float = 0.6,
    gate: float = 0.3,
    direction_weight: float = 0.2,
    confirm_hits: int = 3,
    max_lost_seconds: float = 1,
) -> ObservationCentric:
    """OC-SORT. Its re-update of the filter is `KalmanPredictor(replay_gaps=True)`."""
    life_cycle = LifeCycle(high_score, confirm_hits, max_lost_seconds)
    return ObservationCentric(Stage(ANY, gate, high_score), direction_weight, life_cycle)


def patching(
    low_score: float = 0.2,
    gate: float = 0.3,
    lost_gate: float = 0.1,
    birth_score: float = 0.6,
    confirm_hits: int = 2,
    max_lost_seconds: float = 1,
) -> Cascade:
    """MambaTrack's tracklet patching: lost tracks, predicted onward, get what active ones leave."""
    stages = (
        Stage(ACTIVE, gate, low_score),
        Stage(LOST, lost_gate, low_score),
        Stage(TENTATIVE, gate, low_score),
    )
    return Cascade(stages, LifeCycle(birth_score, confirm_hits, max_lost_seconds))
