"""When tracks start, earn an id and end."""

from dataclasses import dataclass

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.data.sequence import NO_ID
from spikingmot.tracking.tracks import CLASS, HITS, ID, LIFE_COLUMNS, MISSES, STREAM

# Columns of a loop's counters, which have one row per stream.
NEXT_ID, MAX_MISSES = range(2)


@dataclass(frozen=True)
class LifeCycle:
    """A track starts tentative, and ends at its first miss unless it has earned an id by then.

    Args:
        birth_score: A free detection that scores at least this starts a track.
        confirm_hits: The run of matches, its first box included, that earns a track its id. The
            first tracks of a video get theirs at once.
        max_lost_seconds: How long a track with an id outlives its last match.
        report_score: A box that scores less keeps its track alive, but is given no id.
        confirm_score: What the box that earns a track its id must score.
    """

    birth_score: float = 0.7
    confirm_hits: int = 2
    max_lost_seconds: float = 1.0
    report_score: float = 0.0
    confirm_score: float = 0.0

    def counters(self, fps: Floats) -> Ints:
        """The counters of streams that have not begun. Ids count from 1 in each."""
        max_misses = np.ceil(fps * self.max_lost_seconds).astype(np.int64)
        return np.stack([np.ones_like(max_misses), max_misses], axis=1)


@kernel
def advance_lives(
    life: Ints,
    counters: Ints,
    matches: Ints,
    scores: Floats,
    classes: Ints,
    streams: Ints,
    birth_score: float,
    confirm_hits: int,
    report_score: float,
    confirm_score: float,
) -> tuple[Ints, Ints, Ints, Ints]:
    """Age the tracks by one frame, in place.

    Returns each detection's id, the rows of the surviving tracks, the rows of the detections that
    start tracks, and those tracks' `life`.
    """
    ids = np.full(len(scores), NO_ID)
    is_free = scores >= birth_score
    survivors, survivor_count = np.empty(len(life), np.int64), 0
    is_opening = counters[:, NEXT_ID] == 1
    for track in range(len(life)):
        detection = matches[track]
        if detection >= 0:
            is_free[detection] = False
            life[track, HITS] += 1
            life[track, MISSES] = 0
            if scores[detection] >= confirm_score and life[track, HITS] >= confirm_hits:
                _confirm(life, track, counters)
            if scores[detection] >= report_score:
                ids[detection] = life[track, ID]
        else:
            life[track, MISSES] += 1
        max_misses = 0 if life[track, ID] == NO_ID else counters[life[track, STREAM], MAX_MISSES]
        if life[track, MISSES] <= max_misses:
            survivors[survivor_count] = track
            survivor_count += 1

    births = np.flatnonzero(is_free)
    born = np.zeros((len(births), LIFE_COLUMNS), np.int64)
    for track, detection in enumerate(births):
        stream = streams[detection]
        born[track, STREAM], born[track, CLASS] = stream, classes[detection]
        born[track, ID], born[track, HITS] = NO_ID, 1
        if scores[detection] >= confirm_score and (confirm_hits <= 1 or is_opening[stream]):
            _confirm(born, track, counters)
            ids[detection] = born[track, ID]
    return ids, survivors[:survivor_count], births, born


@kernel
def _confirm(life: Ints, track: int, counters: Ints) -> None:
    if life[track, ID] == NO_ID:
        life[track, ID] = counters[life[track, STREAM], NEXT_ID]
        counters[life[track, STREAM], NEXT_ID] += 1
