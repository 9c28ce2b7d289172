from pathlib import Path

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data
from PIL import Image

from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError
from spikingmot.tracking.camera import CameraMotion, with_camera_motion

METHODS = ["flow", "ecc"]
PHOTO = np.asarray(Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)))
CORNERS = np.array([[0, 0, 1], [440, 0, 1], [0, 520, 1], [440, 520, 1]]).T


def filmed(pose):
    """The photograph through a camera whose (3, 3) pose maps it onto the frame."""
    return cv2.warpAffine(PHOTO, pose[:2], (440, 520), borderMode=cv2.BORDER_REFLECT)


def pose(x, y, degrees=0.0, zoom=1.0):
    turn = cv2.getRotationMatrix2D((256, 300), degrees, zoom)
    return np.vstack([turn + np.array([[0, 0, x - 36], [0, 0, y - 40]]), [0, 0, 1]])


@pytest.mark.parametrize(("method", "zoom"), [("flow", 0.01), ("ecc", 0)])
def test_recovers_a_known_shake_within_a_pixel(method, zoom):
    rng, camera = np.random.default_rng(0), CameraMotion(method)
    before = pose(0, 0)
    assert np.array_equal(camera(filmed(before)), np.eye(2, 3))
    for _ in range(6):
        now = pose(*rng.uniform(-12, 12, 2), rng.uniform(-1, 1), 1 + rng.uniform(-zoom, zoom))
        truth = (now @ np.linalg.inv(before))[:2]
        assert np.abs((camera(filmed(now)) - truth) @ CORNERS).max() < 1
        before = now


@pytest.mark.parametrize("method", METHODS)
def test_a_large_moving_object_is_not_the_camera(method):
    texture = np.random.default_rng(0).integers(0, 255, (40, 25, 3), np.uint8)
    camera = CameraMotion(method)
    for left in (100, 108):
        image = filmed(pose(0, 0))
        image[60:460, left : left + 250] = texture.repeat(10, 0).repeat(10, 1)
        warp = camera(image, np.array([[left, 60.0, left + 250, 460]]))
    assert np.abs((warp - np.eye(2, 3)) @ CORNERS).max() < 1


@pytest.mark.parametrize("method", METHODS)
def test_walkers_without_boxes_do_not_drag_the_estimate(method):
    camera = CameraMotion(method)
    for step in (0, 3):
        image = filmed(pose(0, 0)) // 2 + 100
        for left in (40, 200, 360):
            image[30:110, left + step : left + step + 25] = 0
        warp = camera(image)
    assert np.abs((warp - np.eye(2, 3)) @ CORNERS).max() < 0.3


@pytest.mark.parametrize("method", METHODS)
def test_frames_that_cannot_be_aligned_give_no_motion(method):
    noise = np.random.default_rng(0).integers(0, 255, PHOTO.shape, np.uint8)
    camera = CameraMotion(method)
    for image in (PHOTO, noise, 0 * PHOTO, 0 * PHOTO, PHOTO[:100], PHOTO[:1, :1], PHOTO[:1, :1]):
        assert np.allclose(camera(image), np.eye(2, 3))


def test_a_sequence_gets_its_warps_from_its_images(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIKINGMOT_DATA", str(tmp_path))
    images = tuple(Path(tmp_path, f"{frame}.bmp") for frame in range(3))
    for path, x in zip(images, (0, 5, 2), strict=True):
        Image.fromarray(filmed(pose(x, 0))).save(path)
    fields = ("pan", 3, 30, 440, 520, BoxTable.build([], []))
    warps = with_camera_motion(Sequence(*fields, images=images)).warps
    assert warps[:, 0, 2] == pytest.approx([0, 5, -3], abs=0.2)
    with pytest.raises(InputError, match="pan has 0 for its 3 frames"):
        with_camera_motion(Sequence(*fields))
