"""How much each frame of a track's history moves a prediction, as in the paper's Figure 6."""

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.boxes import displace, displacement, to_cxcywh
from spikingmot.predictors.base import Predictor

LAGS = 10
CONTEXT = 20  # frames that each prediction is led up to, so that membranes have settled


def influence(predictor: Predictor, boxes: Floats) -> Floats:
    """For the prediction of each box from `boxes[CONTEXT]` on, one value for each of `LAGS` frames.

    Column k is the distance in pixels by which the prediction moves when the box k + 1 frames back
    is replaced by the mean of its neighbours. The latest box is extrapolated instead.
    """
    windows = boxes[np.arange(len(boxes) - CONTEXT)[:, None] + np.arange(CONTEXT)]
    variants = np.repeat(windows[:, None], LAGS + 1, axis=1)  # variant 0 stays as it is
    older, newer = windows[:, -3].copy(), windows[:, -2].copy()
    variants[:, 1, -1] = displace(newer, displacement(older, newer))
    for lag in range(2, LAGS + 1):
        variants[:, lag, -lag] = (windows[:, -lag - 1] + windows[:, -lag + 1]) / 2

    first, *later = np.ascontiguousarray(variants.reshape(-1, CONTEXT, 4).transpose(1, 0, 2))
    state = predictor.start(first)
    for seen in later:
        predictor.predict(state)
        predictor.correct(state, np.arange(len(seen)), seen)
    predicted = to_cxcywh(predictor.predict(state)).reshape(-1, LAGS + 1, 4)
    return np.linalg.norm(predicted[:, 1:] - predicted[:, :1], axis=2)


def describe_influence(values: Floats) -> dict[str, float]:
    """How far back a predictor looks, and over how many frames it spreads each look."""
    values = values[values.sum(axis=1) > 0]
    if not len(values):
        return {"older_percent": 0.0, "effective_frames": 0.0}
    shares = values / values.sum(axis=1, keepdims=True)
    return {
        "older_percent": 100 * float(shares[:, 2:].sum(axis=1).mean()),
        "effective_frames": float((1 / np.square(shares).sum(axis=1)).mean()),
    }
