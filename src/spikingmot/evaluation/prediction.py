"""One-step prediction error: a measure of the predictor alone, far steadier than HOTA."""

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints
from spikingmot.boxes import is_proper, overlapping_pairs, paired_iou
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.track_order import track_order
from spikingmot.predictors.base import Predictor

CLIP_FRAMES = 50
MAX_CLIPS = 400
MIN_OVERLAP = 0.5


def prediction_error(
    predictor: Predictor, sequences: list[Sequence], detections: list[BoxTable]
) -> float | None:
    """100 × (1 − IoU) between the prediction and the next true box, on average.

    Association is perfect: each object is shown the detection that overlaps it most, if any does
    by half. Only predictions that follow a detection count. The objects' tracks are cut into
    clips, of which a fixed, evenly spaced subset is used. None if there is nothing to predict.
    """
    parts = [_follow(s.objects, d) for s, d in zip(sequences, detections, strict=True)]
    if not parts:
        return None
    truth, detected, frames_left = (np.concatenate(part) for part in zip(*parts, strict=True))
    seen = ~np.isnan(detected[:, 0])
    starts = _clip_starts(seen, frames_left)
    state = predictor.start(detected[starts])
    clips, overlaps = np.arange(len(starts)), []
    for age in range(1, CLIP_FRAMES + 1):
        alive = age <= frames_left[starts]
        rows = np.where(alive, starts + age, starts)
        counted = alive & seen[rows - 1]
        overlaps.append(paired_iou(predictor.predict(state), clips[counted], truth, rows[counted]))
        predictor.correct(state, np.where(alive & seen[rows], rows, -1), detected)
    errors = 1 - np.concatenate(overlaps)
    return 100 * float(errors.mean()) if len(errors) else None


def _follow(objects: BoxTable, detections: BoxTable) -> tuple[Floats, Floats, Ints]:
    """True boxes in track order, their detections or NaN, and the frames left in each track."""
    detections = detections[is_proper(detections.boxes)]
    pairs = overlapping_pairs(objects.boxes, objects.frames, detections.boxes, detections.frames)
    overlaps = paired_iou(objects.boxes, pairs[0], detections.boxes, pairs[1])
    best = np.full(len(objects), MIN_OVERLAP)
    np.maximum.at(best, pairs[0], overlaps)
    chosen = overlaps == best[pairs[0]]
    detected = np.full((len(objects), 4), np.nan)
    detected[pairs[0][chosen]] = detections.boxes[pairs[1][chosen]]
    order, frames_left = track_order(objects)
    return objects.boxes[order], detected[order], frames_left


def _clip_starts(seen: Bools, frames_left: Ints) -> Ints:
    """The first detection in each stretch of `CLIP_FRAMES` frames of each track."""
    stretch = np.cumsum(np.roll(frames_left, 1) % CLIP_FRAMES == 0)
    candidates = np.flatnonzero(seen & (frames_left > 0))
    starts = candidates[np.unique(stretch[candidates], return_index=True)[1]]
    return starts[np.linspace(0, len(starts) - 1, min(len(starts), MAX_CLIPS)).astype(np.int64)]
