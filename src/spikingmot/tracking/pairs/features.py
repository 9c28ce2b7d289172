"""What the network is told about a pair. Lengths are relative to box size, and values near ±1.

A saved network depends on the order and meaning of these columns, and on the memory that they are
read from: a change to either needs a new model format.
"""

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.pairs.candidates import NEW
from spikingmot.tracking.tracks import HITS, ID, MISSES, STREAM

PER_REFERENCE = 7
OF_PAIR = at.REFERENCES * PER_REFERENCE + 7
OF_TRACK = 34
OF_DETECTION = 20
FEATURES = OF_PAIR + OF_TRACK + OF_DETECTION
# An allowance for energy estimates: a feature takes up to 5 operations, and as many again cover
# a pair's share of finding candidates and of updating the track's memory.
FEATURE_MACS = 10 * FEATURES


@kernel
def _squash(value: float) -> float:
    """Linear for differences of a few percent, and a square root for large ones."""
    value = min(max(value, -8.0), 8.0)
    return 2 * value / np.sqrt(abs(value) + 0.05)


@kernel
def pair_features(
    tracks: Ints,
    detections: Ints,
    references: Floats,
    traits: Floats,
    life: Ints,
    scenes: Floats,
    boxes: Floats,
    scores: Floats,
    streams: Ints,
    around: Floats,
) -> Floats:
    """(pairs, FEATURES) in float32. A `NEW` pair has zeros in place of all that needs a track."""
    features = np.zeros((len(tracks), FEATURES), np.float32)
    of_tracks = np.empty((len(life), OF_TRACK), np.float32)
    described = np.zeros(len(life), np.bool_)
    of_detection = np.empty(OF_DETECTION, np.float32)
    for pair in range(len(tracks)):
        track, row = tracks[pair], detections[pair]
        if pair == 0 or row != detections[pair - 1]:
            _describe_detection(of_detection, boxes, row, scores[row], around, scenes[streams[row]])
        for column in range(OF_DETECTION):
            features[pair, OF_PAIR + OF_TRACK + column] = of_detection[column]
        if track == NEW:
            continue
        if not described[track]:
            scene = scenes[life[track, STREAM]]
            _describe_track(of_tracks[track], references[track], traits[track], life[track], scene)
            described[track] = True
        for column in range(OF_TRACK):
            features[pair, OF_PAIR + column] = of_tracks[track, column]
        _compare(features, pair, references, traits, track, boxes, row, scores[row], around)
    return features


@kernel
def _compare(
    out: Floats,
    pair: int,
    references: Floats,
    traits: Floats,
    track: int,
    boxes: Floats,
    row: int,
    score: float,
    around: Floats,
) -> None:
    x1, y1, x2, y2 = boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
    width, height = x2 - x1, y2 - y1
    for reference in range(at.REFERENCES):
        u1, v1 = references[track, reference, 0], references[track, reference, 1]
        u2, v2 = references[track, reference, 2], references[track, reference, 3]
        per_width, per_height = 2 / (width + u2 - u1), 4 / (height + v2 - v1)
        left, right = (x1 - u1) * per_width, (x2 - u2) * per_width
        top, bottom = (y1 - v1) * per_height, (y2 - v2) * per_height
        column = reference * PER_REFERENCE
        for index, offset in enumerate((left, right, top, bottom, right - left, bottom - top)):
            out[pair, column + index] = _squash(offset)
        mismatch = abs(left) + abs(right) + abs(top) + abs(bottom)
        out[pair, column + 6] = _squash(mismatch) - 2
        if reference == at.CARRIED:
            for edge, offset in enumerate((left, top / 2, right, bottom / 2)):
                surprise = abs(offset) / (traits[track, at.SURPRISE + edge] + 0.005)
                out[pair, OF_PAIR - 7 + edge] = _squash(surprise / 8) - 1
    out[pair, OF_PAIR - 3] = _squash(score - traits[track, at.SCORE])
    out[pair, OF_PAIR - 2] = _squash(score - traits[track, at.RECENT_SCORE])
    out[pair, OF_PAIR - 1] = _squash(around[row, at.BEHIND] - traits[track, at.HIDDEN])


@kernel
def _border_gaps(x1: float, y1: float, x2: float, y2: float, scene: Floats) -> tuple[float, float]:
    """How near a box is to the side, and to the top or bottom, of the area seen so far: 0 to 2."""
    side = min(x1 - scene[at.EXTENT], scene[at.EXTENT + 2] - x2) / (x2 - x1)
    end = min(y1 - scene[at.EXTENT + 1], scene[at.EXTENT + 3] - y2) / (y2 - y1)
    return 2 / (1 + 4 * max(side, 0.0)), 2 / (1 + 8 * max(end, 0.0))


@kernel
def _describe_track(
    out: Floats, references: Floats, trait: Floats, life: Ints, scene: Floats
) -> None:
    x1, y1 = references[at.LAST, 0], references[at.LAST, 1]
    x2, y2 = references[at.LAST, 2], references[at.LAST, 3]
    seconds = scene[at.FRAME_SECONDS]
    for edge in range(4):
        per_side = 1 / (x2 - x1) if edge % 2 == 0 else 2 / (y2 - y1)
        out[edge] = _squash(2 * trait[at.VELOCITY + edge] * per_side)
        out[4 + edge] = _squash(4 * trait[at.SURPRISE + edge]) - 0.5
        if edge < 2:
            out[8 + edge] = _squash(0.2 / seconds * trait[at.DRIFT + edge] * per_side)
    side, end = _border_gaps(x1, y1, x2, y2, scene)
    for column, value in enumerate(
        (
            1.0 - 2 * (life[MISSES] > 0),
            _squash(life[MISSES] * seconds) / 2,
            1.0 * (life[ID] < 0),
            2 / np.sqrt(life[HITS]),
            2 / (1 + trait[at.AGE] / 2),
            _squash(1 - trait[at.ATTENDANCE]),
            _squash(trait[at.STALENESS]) / 2,
            _squash(trait[at.RECENT_SCORE] - trait[at.USUAL_SCORE]),
            _squash(trait[at.USUAL_SCORE] - scene[at.MEAN_SCORE]),
            2 * trait[at.HIDDEN],
            2 * trait[at.HIDING],
            2 * trait[at.RECENTLY_HIDDEN],
            2 * np.sqrt(trait[at.DOUBT]),
            2 * np.sqrt(trait[at.RECENT_DOUBT]),
            _squash(2 * (scene[at.STATURE] - trait[at.SETTLED_STATURE])),
            _squash(2 * (scene[at.STATURE] - trait[at.USUAL_STATURE])),
            side,
            end,
            _squash(0.2 / seconds * trait[at.STEADY_FILTER + at.FILTER_VELOCITY] / (x2 - x1)),
            np.log(trait[at.STEADY_FILTER + at.PLACE_VARIANCE]) / 2,
            _squash(2 * trait[at.WEAVING]) - 1,
            4 * trait[at.USUAL_SCORE] - 3,
            4 * trait[at.PEAK_SCORE] - 3,
            2 * trait[at.RECENT_DUPLICATION],
        )
    ):
        out[10 + column] = value


@kernel
def _describe_detection(
    out: Floats, boxes: Floats, row: int, score: float, around: Floats, scene: Floats
) -> None:
    x1, y1, x2, y2 = boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
    side, end = _border_gaps(x1, y1, x2, y2, scene)
    for column, value in enumerate(
        (
            4 * score - 3,
            _squash((score - scene[at.MEAN_SCORE]) / (scene[at.SCORE_SPREAD] + 0.02) / 4),
            2 * around[row, at.BEHIND],
            2 * around[row, at.IN_FRONT],
            2 * around[row, at.OCCLUDER_SIDE],
            2 * around[row, at.DUPLICATION],
            min(around[row, at.NEIGHBOURS], 3.0),
            4 * (x2 - x1) / (x2 - x1 + y2 - y1) - 1.2,
            side,
            end,
            _squash(scene[at.SHIFT] / (x2 - x1)),
            min(max(np.log(25 * scene[at.FRAME_SECONDS]), -1.0), 2.0),
            2 / (1 + 4 * scene[at.ELAPSED]),
            4 * scene[at.MEAN_SCORE] - 3,
            8 * scene[at.SCORE_SPREAD] - 0.5,
            8 * scene[at.UNREST] - 1.2,
            _squash(scene[at.CHURN]) - 0.5,
            _squash((scene[at.COUNT] - scene[at.USUAL_COUNT]) / (scene[at.USUAL_COUNT] + 2)),
            2 * around[row, at.ENCLOSED],
            3 * around[row, at.OUTSCORED],
        )
    ):
        out[column] = value
