"""What a camera sees of a generated world, in which x runs across, y up and z away."""

import numpy as np

from spikingmot.arrays import Bools, Floats

WIDTH, HEIGHT = 1280, 720
MIN_VISIBLE = 0.3  # of an object's area, for it to count as in view
CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)])


def project(corners: Floats, pans: Floats, tilts: Floats, focal: float) -> Floats:
    """The image boxes around (n, 8, 3) corners. One that reaches behind the camera is vast."""
    x, y, z = np.moveaxis(corners, -1, 0)
    pans, tilts = pans[:, None], tilts[:, None]
    x, z = x * np.cos(pans) - z * np.sin(pans), x * np.sin(pans) + z * np.cos(pans)
    y, z = y * np.cos(tilts) + z * np.sin(tilts), z * np.cos(tilts) - y * np.sin(tilts)
    points = focal * np.stack([x, -y], axis=-1) / z.clip(1e-3)[..., None] + [WIDTH / 2, HEIGHT / 2]
    return np.hstack([points.min(axis=1), points.max(axis=1)])


def cut_to_view(boxes: Floats, width: float, height: float) -> tuple[Floats, Bools]:
    """The part of each box that is in the frame, and whether that is enough to label it."""
    inside = boxes.clip(0, [width, height] * 2)
    whole, shown = (np.prod(b[..., 2:] - b[..., :2], axis=-1) for b in (boxes, inside))
    return inside, shown > MIN_VISIBLE * whole
