"""Generated street scenes, seen from a car, a pole or a drone.

They teach what the benchmarks' dancers and players do not: wide boxes, queues of look-alikes,
boxes that grow fast as they near, and objects that leave for good. Lengths are in metres: x runs
across the road, y up and z along it.
"""

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.data.lens import CORNERS, HEIGHT, WIDTH, cut_to_view, project
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.synthetic import Synthetic

MIN_PIXELS = 28  # the geometric mean of the sides of the smallest box that is labelled
CAR, LORRY, PERSON = (1.8, 1.5, 4.3), (2.4, 3.0, 8.0), (0.6, 1.7, 0.6)
LANE = 3.5
# The camera's height, its downward tilt in radians, and its top speed.
_MOUNTS = (((1.5, 1.9), (0.0, 0.03), 16.0), ((5, 12), (0.2, 0.5), 0.0), ((20, 50), (0.6, 1.5), 8.0))


class Traffic(Synthetic):
    """The synthetic dataset, with streets for scenes. `objects` sets how busy they are."""

    name = "traffic"

    def scene(self, seed: int) -> Sequence:
        return generate_street(seed, self.objects, self.length, self.fps)


def generate_street(seed: int, objects: int = 12, length: int = 400, fps: float = 25) -> Sequence:
    """A straight road with parked cars, two-way traffic and pavements."""
    rng = np.random.default_rng(seed)
    seconds = np.arange(length) / fps
    heights, tilts, top_speed = _MOUNTS[rng.choice(3, p=(0.5, 0.25, 0.25))]
    height, tilt = rng.uniform(*heights), rng.uniform(*tilts)
    travel = _travel(top_speed * rng.uniform(0.2, 1), seconds, rng)
    aside = 0.0 if height < 2 else rng.uniform(-1.5, 1.5)  # only a car looks along the road
    swerve = rng.uniform(0, 0.03 * top_speed) * np.sin(rng.uniform(0.2, 0.8) * seconds)
    bumps = 3e-4 * top_speed * np.sin(rng.uniform(4, 9) * seconds) * np.sin(0.7 * seconds)
    camera = np.stack([np.zeros(length), np.full(length, height), travel], axis=1)
    focal = rng.uniform(600, 1200)

    tables, count = [], 0
    for lane in range(-4, 4):
        if rng.random() < 0.3 or (lane == 0 and height < 2):
            continue
        positions, sizes = _lane(lane, rng.uniform(0.2, 1.2) * objects, travel, seconds, rng)
        frames, ids = np.nonzero(np.abs(positions[..., 2] - travel[:, None] - 30) < 90)
        corners = (positions[frames, ids] - camera[frames])[:, None] + CORNERS * sizes[ids, None]
        boxes = project(corners, (aside + swerve)[frames], (tilt + bumps)[frames], focal)
        inside, visible = cut_to_view(boxes, WIDTH, HEIGHT)
        is_large = np.prod(inside[:, 2:] - inside[:, :2], axis=1) > MIN_PIXELS**2
        tables.append(BoxTable.build(frames + 1, inside, ids + count)[visible & is_large])
        count += len(sizes)
    return Sequence(f"street{seed}", length, fps, WIDTH, HEIGHT, BoxTable.merge(tables))


def _travel(speed: float, seconds: Floats, rng: np.random.Generator) -> Floats:
    """Distance covered at a speed that rises and falls, at times to a halt."""
    rhythm = rng.uniform(0.15, 0.5)
    return speed * (seconds + rng.random() * np.sin(rhythm * seconds + rng.uniform(0, 7)) / rhythm)


def _lane(
    lane: int, per_100_metres: float, travel: Floats, seconds: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """(frames, objects, 3) positions on the ground, and (objects, 3) sizes."""
    is_pavement, is_parked = lane in (-4, 3), lane in (-3, 2)
    speed = 0.0 if is_pavement or is_parked else np.sign(lane + 0.5) * rng.uniform(2, 16)
    flow = _travel(speed, seconds, rng)
    first, last = (travel - flow).min() - 90, (travel - flow).max() + 150
    count = int((last - first) * per_100_metres / 100) + 1
    kinds = np.where(rng.random((count, 1)) < 0.1, LORRY, CAR)
    sizes = (PERSON if is_pavement else kinds) * rng.uniform(0.9, 1.15, (count, 3))
    gaps = rng.exponential(100 / per_100_metres, count).clip(sizes[:, 2] + 1.5)
    own_speeds = rng.normal(0, 1.2, count) if is_pavement else np.zeros(count)
    along = first + gaps.cumsum() + flow[:, None] + own_speeds * seconds[:, None]
    sway = np.sin(rng.uniform(0.2, 1, count) * seconds[:, None]) * (not is_parked)
    across = lane * LANE + (1.0 if is_pavement else 0.25) * (rng.normal(size=count) + sway)
    return np.stack([across, np.zeros_like(along), along], axis=-1), sizes
