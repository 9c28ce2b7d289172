from dataclasses import replace

import numpy as np
import pytest

from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.evaluation.causes import BREAKS, CAUSES, SWAPS, Moment, diagnose

FRAMES, IDS = np.repeat(np.arange(1, 11), 2), np.tile([1, 2], 10)
TRUTH = BoxTable.build(FRAMES, np.outer(IDS, [300, 0, 300, 0]) + np.array([0, 0, 50, 100]), IDS)
SEQUENCE = Sequence("clip", 10, 30, 1280, 720, TRUTH)
LATER = FRAMES > 5

# Each run has one kind of error, and its HOTA is worked by hand.
RUNS = {
    "false boxes": (
        BoxTable.merge([TRUTH, BoxTable.build(range(1, 6), [[0, 0, 9, 9]] * 5, 9)]),
        (20 / 25) ** 0.5,
    ),
    SWAPS: (replace(TRUTH, ids=np.where(LATER, 3 - IDS, IDS)), (5 / 15) ** 0.5),
    BREAKS: (replace(TRUTH, ids=np.where(LATER, IDS + 2, IDS)), (5 / 10) ** 0.5),
    "late starts": (TRUTH[LATER], 0.5),
    "misses": (TRUTH[~LATER], 0.5),
    "loose boxes": (replace(TRUTH, boxes=TRUTH.boxes - [0, 0, 0, 28]), 14 / 19),
}


@pytest.mark.parametrize("cause", CAUSES)
def test_a_single_cause_takes_the_whole_loss(cause):
    tracks, hota = RUNS[cause]
    diagnosis = diagnose([SEQUENCE], [tracks])
    assert diagnosis.hota == pytest.approx(100 * hota)
    assert diagnosis.lost == pytest.approx(dict.fromkeys(CAUSES, 0) | {cause: 100 - 100 * hota})


def test_no_tracks_are_all_misses():
    assert diagnose([SEQUENCE], [TRUTH[:0]]).lost["misses"] == pytest.approx(100)


def test_moments_come_worst_first():
    ids = np.where(IDS == 1, np.where(FRAMES > 8, 7, 1), np.where(LATER, 8, 2))
    assert diagnose([SEQUENCE], [replace(TRUTH, ids=ids)]).moments == [
        Moment("clip", BREAKS, 5, 6, 2, 2, 8, 5),
        Moment("clip", BREAKS, 8, 9, 1, 1, 7, 2),
    ]
