import numpy as np
import pytest

from spikingmot import InputError
from spikingmot.boxes import from_cxcywh, to_cxcywh
from spikingmot.predictors.kalman import KalmanPredictor

MATCHED, MISSED = np.array([0]), np.array([-1])


def walk(frames=12):
    steps = np.random.default_rng(0).normal([4, -2, 0.2, 0.5], 1, (frames, 4))
    return from_cxcywh(np.array([100, 300, 40, 90]) + steps.cumsum(axis=0))


def textbook_predictions(values, first, drift, noise):
    """The full-matrix filter. Each argument after `values` gives variances for a state."""
    move, read = np.eye(8) + np.eye(8, k=4), np.eye(4, 8)
    mean = np.r_[values[0], np.zeros(4)]
    covariance = np.diag(first(mean))
    for value in values[1:]:
        mean, covariance = move @ mean, move @ covariance @ move.T + np.diag(drift(mean))
        yield mean[:4]
        spread = read @ covariance @ read.T + np.diag(noise(mean))
        gain = covariance @ read.T @ np.linalg.inv(spread)
        mean, covariance = mean + gain @ (value - mean[:4]), covariance - gain @ spread @ gain.T


def by_height(factor, aspect):
    return lambda mean: np.array([factor * mean[3]] * 2 + [aspect, factor * mean[3]]) ** 2


def by_size(factor):
    return lambda mean: (factor * np.tile(mean[2:4], 2)) ** 2


def both(values, velocities):
    return lambda mean: np.r_[values(mean), velocities(mean)]


def centre_and(last_two):
    return lambda boxes: np.c_[to_cxcywh(boxes)[:, :2], *last_two(*to_cxcywh(boxes)[:, 2:].T)]


PUBLISHED = {
    "xyah": (
        centre_and(lambda w, h: (w / h, h)),
        both(by_height(2 / 20, 1e-2), by_height(10 / 160, 1e-5)),
        both(by_height(1 / 20, 1e-2), by_height(1 / 160, 1e-5)),
        by_height(1 / 20, 0.1),
    ),
    "xywh": (
        to_cxcywh,
        both(by_size(2 / 20), by_size(10 / 160)),
        both(by_size(1 / 20), by_size(1 / 160)),
        by_size(1 / 20),
    ),
    "xysr": (
        centre_and(lambda w, h: (w * h, w / h)),
        lambda _: [10] * 4 + [1e4] * 3 + [0],
        lambda _: [1] * 4 + [0.01, 0.01, 1e-4, 0],
        lambda _: [1, 1, 10, 10],
    ),
    "xyxy": (lambda boxes: boxes, lambda _: [1] * 8, lambda _: [0.01] * 8, lambda _: [0.1] * 4),
}


@pytest.mark.parametrize("form", PUBLISHED)
def test_equals_the_textbook_filter(form):
    encode, *variances = PUBLISHED[form]
    path, predictor = walk(), KalmanPredictor(form)
    state = predictor.start(path[:1])
    for box, expected in zip(path[1:], textbook_predictions(encode(path), *variances), strict=True):
        assert encode(predictor.predict(state))[0] == pytest.approx(expected)
        predictor.correct(state, MATCHED, box[None])


def test_replaying_a_gap_equals_seeing_the_straight_line_through_it():
    path = walk()
    path[5:10] = np.linspace(path[5], path[9], 5)
    predictions = []
    for replay_gaps, unseen in ((True, (6, 7, 8)), (False, ())):
        predictor = KalmanPredictor("xysr", replay_gaps=replay_gaps)
        state = predictor.start(path[:1])
        for frame in range(1, 10):
            predictor.predict(state)
            predictor.correct(state, MISSED if frame in unseen else MATCHED, path[frame][None])
        predictions.append(predictor.predict(state))
    assert predictions[0] == pytest.approx(predictions[1])


def test_an_unknown_form_lists_the_choices():
    with pytest.raises(InputError, match="xysr, xyah, xywh, xyxy"):
        KalmanPredictor("xyz")
