"""Estimates the camera's motion between frames, for `Tracker.update(warp=...)`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.data.frames import Pixels, from_images
from spikingmot.data.sequence import Sequence
from spikingmot.errors import InputError
from spikingmot.extras import video_extra

with video_extra():
    import cv2

WORKING_SIDE = 480  # frames are shrunk to this: the estimates are good to a fraction of a pixel
MIN_SIDE = 16
MIN_CORNERS = 10
MIN_CORRELATION = 0.5  # below this the frames show different things, as after a cut


class CameraMotion:
    """Call it on each RGB frame in turn for the (2, 3) warp from the previous frame to this one.

    The warp is the identity for the first frame, and where two frames cannot be aligned.

    Args:
        method: `flow` follows corners and fits a shift, turn and zoom, as BoT-SORT does. `ecc`
            aligns whole frames by a shift and turn: slower, but it needs no sharp corners.
    """

    def __init__(self, method: str = "flow") -> None:
        if method not in _METHODS:
            raise InputError(f"Unknown camera method {method!r}. Choose {' or '.join(_METHODS)}.")
        self.method = method
        self._previous: Any = None

    def __call__(self, image: Pixels, boxes: Floats | None = None) -> Floats:
        """`boxes` are this frame's objects, whose own motion should not count as the camera's."""
        full = np.array(image.shape[1::-1])
        size = np.maximum(np.round(full * min(WORKING_SIDE / full.max(), 1)).astype(int), MIN_SIDE)
        grey = cv2.resize(
            cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size.tolist(), interpolation=cv2.INTER_AREA
        )
        previous, self._previous = self._previous, grey
        if previous is None or previous.shape != grey.shape:
            return np.eye(2, 3)

        scale = size / full
        background = np.full(grey.shape, 255, np.uint8)
        if boxes is not None:
            for x1, y1, x2, y2 in np.clip(boxes * np.tile(scale, 2), 0, WORKING_SIDE).astype(int):
                background[y1 : y2 + 1, x1 : x2 + 1] = 0
        warp = _METHODS[self.method](previous, grey, background)
        if warp is None or not np.isfinite(warp).all() or np.linalg.det(warp[:, :2]) <= 0:
            return np.eye(2, 3)
        # OpenCV counts from the centre of the first pixel, and boxes from its corner.
        shrink = np.array([[scale[0], 0, -0.5], [0, scale[1], -0.5], [0, 0, 1]])
        return (np.linalg.inv(shrink) @ np.vstack([warp, [0, 0, 1]]) @ shrink)[:2]


def _flow(previous: Any, grey: Any, background: Any) -> Floats | None:
    corners: Any = cv2.goodFeaturesToTrack(grey, 300, 0.01, 8, mask=background)
    if corners is None:
        return None
    origins, found, _ = cv2.calcOpticalFlowPyrLK(grey, previous, corners, corners.copy())
    followed = found.ravel() == 1
    if followed.sum() < MIN_CORNERS:
        return None
    warp: Any
    warp, agreeing = cv2.estimateAffinePartial2D(
        origins[followed], corners[followed], ransacReprojThreshold=1.0
    )
    return warp if agreeing.sum() >= max(MIN_CORNERS, followed.sum() / 5) else None


def _ecc(previous: Any, grey: Any, background: Any) -> Floats | None:
    # ECC only converges from nearby, so phase correlation finds the rough shift first.
    shift, _ = cv2.phaseCorrelate(previous.astype(np.float32), grey.astype(np.float32))
    warp: Any = np.array([[1, 0, shift[0]], [0, 1, shift[1]]], np.float32)
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 1e-5)

    def align(start: Any, mask: Any) -> tuple[float, Any]:
        return cv2.findTransformECC(previous, grey, start, cv2.MOTION_EUCLIDEAN, stop, mask, 3)

    try:
        _, warp = align(warp, background)
        # Moving objects drag the fit by a pixel or two, so it is repeated without the worst parts.
        misfit = cv2.blur(
            cv2.absdiff(cv2.warpAffine(previous, warp, grey.shape[::-1]), grey), (9, 9)
        )
        correlation, warp = align(
            warp, background * (misfit <= np.quantile(np.asarray(misfit, float), 0.9))
        )
    except cv2.error:  # its way of saying that it did not converge
        return None
    return np.asarray(warp, np.float64) if correlation >= MIN_CORRELATION else None


_METHODS = {"flow": _flow, "ecc": _ecc}


def with_camera_motion(sequence: Sequence, method: str = "flow") -> Sequence:
    """The sequence with `warps` estimated from its images. They are kept on disk."""
    camera = CameraMotion(method)

    def estimate(images: Iterator[Pixels]) -> Floats:
        return np.stack([camera(image) for image in images])

    return replace(sequence, warps=from_images(sequence, "camera motion", method, estimate))
