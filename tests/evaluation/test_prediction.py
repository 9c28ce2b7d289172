import numpy as np
import pytest

from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.evaluation.prediction import prediction_error
from spikingmot.predictors.still import NoMotion


def walker(frames, speed, identity=1, top=0):
    boxes = [[speed * frame, top, speed * frame + 10, top + 10] for frame in frames]
    return BoxTable.build(frames, boxes, ids=identity)


def error(truth, detections):
    return prediction_error(NoMotion(), [Sequence("s", 200, 30, 99, 99, truth)], [detections])


def test_standing_still_misses_by_the_speed():
    truth = BoxTable.merge([walker(np.arange(1, 6), 5), walker(np.arange(1, 5), 0, 2, top=50)])
    assert error(truth, truth) == pytest.approx(100 * 4 * (1 - 1 / 3) / (4 + 3))


def test_gaps_in_the_truth_or_the_detections_are_not_scored():
    truth = walker(np.r_[1:130, 150:200], 5)
    assert error(truth, truth[truth.frames % 7 > 1]) == pytest.approx(100 * 2 / 3)


def test_with_nothing_to_predict_there_is_no_figure():
    nothing = BoxTable.build([], [])
    assert error(walker([1, 2], 5), nothing) is None
    assert error(nothing, nothing) is None
