"""Crossings and influence, which Figures 4 and 6 show."""

from dataclasses import replace

import numpy as np
import pytest

from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.evaluation.crossings import find_crossings, keeps_ids
from spikingmot.evaluation.influence import CONTEXT, LAGS, describe_influence, influence
from spikingmot.predictors.learned import LearnedPredictor
from spikingmot.predictors.still import NoMotion


def squares(lefts):
    return np.asarray(lefts, float)[:, None] * [1, 0, 1, 0] + [0, 0, 10, 10]


def test_a_crossing_is_found_once_and_a_swap_loses_it():
    frames = np.arange(1, 22)
    boxes = squares([*frames, *(22 - frames)])  # they meet in frame 11
    truth = BoxTable.build([*frames, *frames], boxes, np.repeat([1, 2], 21))
    [crossing] = find_crossings(Sequence("pass", 21, 5, 100, 100, truth))
    assert crossing == (1, (1, 2), 6, 16)
    swapped = replace(truth, ids=np.where(truth.frames > 11, 3 - truth.ids, truth.ids))
    tracks = (truth, swapped, truth[truth.ids == 1])
    assert [keeps_ids(truth, table, crossing) for table in tracks] == [True, False, False]


def test_influence_is_the_hand_worked_shift_of_the_prediction():
    boxes = squares(np.arange(CONTEXT + 1) ** 2 / 2)  # extrapolation is off by 1, a mean by 1/2
    assert influence(NoMotion(), boxes)[0] == pytest.approx([1] + [0] * (LAGS - 1))
    repeat_step = LearnedPredictor(lambda given: {"step": given["steps"][:, -1]}, {"steps": (1, 4)})
    values = influence(repeat_step, boxes)  # it predicts 2 x latest - previous
    assert values[0] == pytest.approx([2, 0.5] + [0] * (LAGS - 2), abs=1e-4)
    assert describe_influence(values) == pytest.approx(
        {"older_percent": 0, "effective_frames": 1 / (0.8**2 + 0.2**2)}, abs=1e-3
    )
