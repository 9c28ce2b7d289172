"""The constant-velocity Kalman filters of SORT, ByteTrack and BoT-SORT.

Their noise matrices are all diagonal, so each is four independent filters of one value and its
velocity. A track's filter is a (5, 4) array: the moments below, for each of four coordinates.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import MIN_SIDE, warp_boxes
from spikingmot.errors import InputError
from spikingmot.predictors.base import State

VALUE, VELOCITY, VALUE_VARIANCE, COVARIANCE, VELOCITY_VARIANCE = range(5)
# Rows of a noise table, in standard deviations.
FIRST_VALUE, FIRST_VELOCITY, VALUE_DRIFT, VELOCITY_DRIFT, MEASUREMENT = range(5)
# The centre with area and aspect, with aspect and height, or with width and height; two corners.
XYSR, XYAH, XYWH, XYXY = range(4)

_PER_SIZE = np.array([2 / 20, 10 / 160, 1 / 20, 1 / 160, 1 / 20])
_FORMS = {
    "xysr": (
        XYSR,
        np.sqrt([[10.0] * 4, [1e4] * 3 + [0], [1.0] * 4, [1e-2, 1e-2, 1e-4, 0], [1.0, 1, 10, 10]]),
    ),
    "xyah": (XYAH, np.stack([_PER_SIZE, _PER_SIZE, [1e-2, 1e-5, 1e-2, 1e-5, 0.1], _PER_SIZE], 1)),
    "xywh": (XYWH, np.stack([_PER_SIZE] * 4, axis=1)),
    "xyxy": (XYXY, np.sqrt([[1.0] * 4, [1.0] * 4, [0.01] * 4, [0.01] * 4, [0.1] * 4])),
}


@dataclass(frozen=True)
class KalmanPredictor:
    """A Kalman filter with published noise, which the three factors multiply.

    Args:
        form: `xysr` is SORT's filter, `xyah` ByteTrack's and DeepSORT's, `xywh` BoT-SORT's, and
            `xyxy` the filter on corners that roboflow's `trackers` gives SORT and ByteTrack.
        position_noise: Raise it to follow detections more closely.
        velocity_noise: Raise it to follow changes of speed sooner.
        measurement_noise: Raise it to smooth more.
        replay_gaps: OC-SORT's re-update. When a lost track is found, its filter is run again
            along the straight line through the gap.
    """

    form: str = "xyah"
    position_noise: float = 1.0
    velocity_noise: float = 1.0
    measurement_noise: float = 1.0
    replay_gaps: bool = False

    macs_per_track = 4 * 19 + 12  # predicting and correcting four coordinates, and two conversions

    def __post_init__(self) -> None:
        if self.form not in _FORMS:
            raise InputError(f"Unknown Kalman form {self.form!r}. Choose from {', '.join(_FORMS)}.")

    @cached_property
    def _model(self) -> tuple[int, Floats]:
        form, noise = _FORMS[self.form]
        factors = [1, 1, self.position_noise, self.velocity_noise, self.measurement_noise]
        return form, noise * np.array(factors)[:, None]

    def start(self, boxes: Floats) -> State:
        filters = _start(boxes, *self._model)
        state: State = {"filter": filters, "misses": np.zeros(len(boxes), np.int64)}
        if self.replay_gaps:
            state |= {"seen_filter": filters.copy(), "seen_box": boxes.copy()}
        return state

    def warp(self, state: State, warps: Floats) -> None:
        _warp(state["filter"], warps, self._model[0])
        if self.replay_gaps:
            _warp(state["seen_filter"], warps, self._model[0])
            state["seen_box"] = warp_boxes(state["seen_box"], warps)

    def predict(self, state: State) -> Floats:
        return _predict(state["filter"], state["misses"], *self._model)

    def correct(self, state: State, matches: Ints, boxes: Floats) -> Floats:
        arguments = (state["filter"], state["misses"], matches, boxes, *self._model)
        if self.replay_gaps:
            return _replay_and_correct(state["seen_filter"], state["seen_box"], *arguments)
        return _correct(*arguments)


@kernel
def _encode(boxes: Floats, row: int, form: int) -> tuple[float, float, float, float]:
    if form == XYXY:
        return boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
    width, height = boxes[row, 2] - boxes[row, 0], boxes[row, 3] - boxes[row, 1]
    x, y = boxes[row, 0] + width / 2, boxes[row, 1] + height / 2
    if form == XYSR:
        return x, y, width * height, width / height
    return x, y, width / height if form == XYAH else width, height


@kernel
def _decode(filters: Floats, form: int) -> Floats:
    boxes = np.empty((len(filters), 4))
    for track in range(len(filters)):
        x, y = filters[track, VALUE, 0], filters[track, VALUE, 1]
        width, height = filters[track, VALUE, 2], filters[track, VALUE, 3]
        if form == XYXY:
            x, y, width, height = (x + width) / 2, (y + height) / 2, width - x, height - y
        elif form == XYSR:
            width, height = np.sqrt(abs(width * height)), np.sqrt(abs(width / height))
        elif form == XYAH:
            width *= height
        half_width, half_height = max(width / 2, MIN_SIDE), max(height / 2, MIN_SIDE)
        boxes[track, 0], boxes[track, 2] = x - half_width, x + half_width
        boxes[track, 1], boxes[track, 3] = y - half_height, y + half_height
    return boxes


@kernel
def _noise_units(filters: Floats, track: int, form: int) -> tuple[float, float, float, float]:
    """What each coordinate's noise is relative to."""
    width, height = filters[track, VALUE, 2], filters[track, VALUE, 3]
    if form in (XYSR, XYXY):
        return 1.0, 1.0, 1.0, 1.0
    return (height, height, 1.0, height) if form == XYAH else (width, height, width, height)


@kernel
def _start(boxes: Floats, form: int, noise: Floats) -> Floats:
    filters = np.zeros((len(boxes), 5, 4))
    for track in range(len(boxes)):
        for axis, value in enumerate(_encode(boxes, track, form)):
            filters[track, VALUE, axis] = value
        for axis, unit in enumerate(_noise_units(filters, track, form)):
            filters[track, VALUE_VARIANCE, axis] = (unit * noise[FIRST_VALUE, axis]) ** 2
            filters[track, VELOCITY_VARIANCE, axis] = (unit * noise[FIRST_VELOCITY, axis]) ** 2
    return filters


@kernel
def _advance(filters: Floats, track: int, lost: bool, form: int, noise: Floats) -> None:
    for axis, unit in enumerate(_noise_units(filters, track, form)):
        vanishing = filters[track, VALUE, axis] + filters[track, VELOCITY, axis] <= 0
        if axis >= 2 and form != XYXY and (vanishing or (lost and form != XYSR)):
            filters[track, VELOCITY, axis] = 0.0
        velocity_variance = filters[track, VELOCITY_VARIANCE, axis]
        filters[track, VALUE, axis] += filters[track, VELOCITY, axis]
        filters[track, VALUE_VARIANCE, axis] += (
            2 * filters[track, COVARIANCE, axis]
            + velocity_variance
            + (unit * noise[VALUE_DRIFT, axis]) ** 2
        )
        filters[track, COVARIANCE, axis] += velocity_variance
        filters[track, VELOCITY_VARIANCE, axis] += (unit * noise[VELOCITY_DRIFT, axis]) ** 2


@kernel
def _observe(
    filters: Floats, track: int, boxes: Floats, row: int, form: int, noise: Floats
) -> None:
    units = _noise_units(filters, track, form)
    for axis, value in enumerate(_encode(boxes, row, form)):
        variance = filters[track, VALUE_VARIANCE, axis]
        covariance = filters[track, COVARIANCE, axis]
        spread = variance + (units[axis] * noise[MEASUREMENT, axis]) ** 2
        value_gain, velocity_gain = variance / spread, covariance / spread
        innovation = value - filters[track, VALUE, axis]
        filters[track, VALUE, axis] += value_gain * innovation
        filters[track, VELOCITY, axis] += velocity_gain * innovation
        filters[track, VALUE_VARIANCE, axis] -= value_gain * variance
        filters[track, COVARIANCE, axis] -= value_gain * covariance
        filters[track, VELOCITY_VARIANCE, axis] -= velocity_gain * covariance


@kernel
def _predict(filters: Floats, misses: Ints, form: int, noise: Floats) -> Floats:
    for track in range(len(filters)):
        _advance(filters, track, misses[track] > 0, form, noise)
    return _decode(filters, form)


@kernel
def _correct(
    filters: Floats, misses: Ints, matches: Ints, boxes: Floats, form: int, noise: Floats
) -> Floats:
    for track in range(len(filters)):
        if matches[track] >= 0:
            _observe(filters, track, boxes, matches[track], form, noise)
            misses[track] = 0
        else:
            misses[track] += 1
    return _decode(filters, form)


@kernel
def _replay_and_correct(
    seen_filters: Floats,
    seen_boxes: Floats,
    filters: Floats,
    misses: Ints,
    matches: Ints,
    boxes: Floats,
    form: int,
    noise: Floats,
) -> Floats:
    for track in range(len(filters)):
        if matches[track] >= 0 and misses[track] > 0:
            filters[track] = seen_filters[track]
            stride = (boxes[matches[track]] - seen_boxes[track]) / (misses[track] + 1)
            for _ in range(misses[track]):
                seen_boxes[track] += stride
                _advance(filters, track, False, form, noise)
                _observe(filters, track, seen_boxes, track, form, noise)
            _advance(filters, track, False, form, noise)
    estimates = _correct(filters, misses, matches, boxes, form, noise)
    for track, row in enumerate(matches):
        if row >= 0:
            seen_filters[track], seen_boxes[track] = filters[track], boxes[row]
    return estimates


@kernel
def _warp(filters: Floats, warps: Floats, form: int) -> None:
    """Cameras turn little between frames, so the covariance is left as it is."""
    boxes = warp_boxes(_decode(filters, form), warps)
    for track in range(len(filters)):
        for axis, value in enumerate(_encode(boxes, track, form)):
            filters[track, VALUE, axis] = value
        for point in range(0, 4 if form == XYXY else 2, 2):
            along_x, along_y = filters[track, VELOCITY, point], filters[track, VELOCITY, point + 1]
            for axis in range(2):
                turned = warps[track, axis, 0] * along_x + warps[track, axis, 1] * along_y
                filters[track, VELOCITY, point + axis] = turned
