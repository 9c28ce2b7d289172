import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from spikingmot.tracking.assignment import Matching


def assign(gains):
    rows, columns = np.nonzero(gains)
    matching = Matching(*gains.shape)
    matching.assign(rows.copy(), columns.copy(), gains[rows, columns])
    return matching


def test_two_fair_pairs_beat_one_good_one():
    assert assign(np.array([[0.9, 0.6], [0.6, 0]])).detection_of_track.tolist() == [1, 0]


def test_one_good_pair_beats_two_poor_ones():
    assert assign(np.array([[0.9, 0.3], [0.3, 0]])).detection_of_track.tolist() == [0, -1]


def test_nan_and_losses_are_never_chosen():
    assert assign(np.array([[np.nan, -1.0]])).detection_of_track.tolist() == [-1]


def test_a_later_stage_leaves_earlier_matches_alone():
    matching = assign(np.array([[0.1, 0], [0, 0]]))
    matching.assign(np.array([0, 1, 1]), np.array([1, 0, 1]), np.array([9.0, 9.0, 0.1]))
    assert matching.detection_of_track.tolist() == [0, 1]


@pytest.mark.parametrize("levels", [3, 1000], ids=["ties", "distinct"])
def test_total_gain_equals_scipy(levels):
    rng = np.random.default_rng(levels)
    for _ in range(500):
        shape = rng.integers(1, 14, 2)
        gains = rng.integers(-1, levels, shape) * (rng.random(shape) < rng.random()) / levels
        matching = assign(gains)
        rows = np.flatnonzero(matching.detection_of_track >= 0)
        columns = matching.detection_of_track[rows]
        assert matching.track_of_detection[columns].tolist() == rows.tolist()
        best = linear_sum_assignment(gains.clip(0), maximize=True)
        assert gains[rows, columns].sum() == pytest.approx(gains.clip(0)[best].sum())
