"""Generated pedestrians on open ground, seen from a tripod, a walker's hand or a pole.

They teach what dancers and players do not: steady courses that outlast a long occlusion, companions
who keep in step, and people who stand still. Lengths are in metres.
"""

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.data.lens import CORNERS, HEIGHT, WIDTH, cut_to_view, project
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.synthetic import Synthetic

MIN_HEIGHT = 40  # pixels
WALKING_SPEED = 1.3
STANDING_SHARE = 0.25
# The camera's height, its downward tilt in radians, and its speed.
_MOUNTS = (((1.3, 2.0), (0, 0.08), 0), ((1.4, 1.9), (0, 0.08), 1.1), ((4, 10), (0.25, 0.6), 0))


class Crowd(Synthetic):
    """The synthetic dataset, with pedestrians for scenes. `objects` sets how busy they are."""

    name = "crowd"

    def scene(self, seed: int) -> Sequence:
        return generate_crowd(seed, self.objects, self.length, self.fps)


def generate_crowd(seed: int, objects: int = 20, length: int = 400, fps: float = 25) -> Sequence:
    """About `objects` people at a time. Hidden ones are labelled, and boxes may leave the frame."""
    rng = np.random.default_rng(seed)
    seconds = np.arange(length) / fps
    heights, tilts, speed = _MOUNTS[rng.integers(len(_MOUNTS))]
    camera = np.stack(np.broadcast_arrays(0, rng.uniform(*heights), speed * seconds), axis=1)
    stride = speed * rng.uniform(0, 0.006) * np.sin(rng.uniform(9, 13) * seconds)
    pans = speed * rng.uniform(0, 0.25) * np.sin(rng.uniform(0.2, 0.9) * seconds) + stride / 2
    tilt, focal, depth = rng.uniform(*tilts) + stride, rng.uniform(700, 1400), rng.uniform(15, 35)

    # Each group is somewhere in view at one moment, and stays for about the time to walk across.
    stays = 1 + seconds[-1] * WALKING_SPEED / depth
    groups = int(objects * rng.uniform(0.4, 1.8) * stays / 1.5) + 1
    moments = rng.uniform(0, seconds[-1], groups)
    ahead = depth * np.sqrt(rng.uniform(0.02, 1, groups))
    across = rng.uniform(-0.5, 0.5, groups) * ahead * WIDTH / focal
    places, sizes = _walk(across + 1j * (ahead + speed * moments), moments, seconds, rng)

    feet = np.stack([places.real, np.zeros(places.shape), places.imag], axis=-1) - camera[:, None]
    frames, ids = np.nonzero((feet[..., 2] > 1.5) & (feet[..., 2] < 1.5 * depth))
    corners = feet[frames, ids, None] + CORNERS * sizes[frames, ids, None]
    boxes = project(corners, pans[frames], tilt[frames], focal)
    labelled = cut_to_view(boxes, WIDTH, HEIGHT)[1] & (boxes[:, 3] - boxes[:, 1] > MIN_HEIGHT)
    truth = BoxTable.build(frames + 1, boxes, ids)[labelled]
    return Sequence(f"crowd{seed}", length, fps, WIDTH, HEIGHT, truth)


def _walk(
    meeting_places: np.ndarray, moments: Floats, seconds: Floats, rng: np.random.Generator
) -> tuple[np.ndarray, Floats]:
    """The (frames, people) places, as x + iz, and (frames, people, 3) sizes of groups' members."""

    def waves(count: int, slowest: float, fastest: float) -> Floats:
        rates = rng.uniform(slowest, fastest, count)
        return np.sin(rates * seconds[:, None] + rng.uniform(0, 7, count))

    groups = len(moments)
    street, disorder = rng.uniform(0, np.pi), rng.uniform(0.1, 1)
    headings = street + np.pi * rng.integers(2, size=groups) + rng.normal(0, disorder, groups)
    headings = headings + rng.exponential(0.2, groups) * waves(groups, 0.15, 0.8)
    paces = rng.normal(WALKING_SPEED, 0.25, groups) * (rng.random(groups) > STANDING_SHARE)
    paces = paces * (1 + rng.exponential(0.15, groups) * waves(groups, 0.2, 1)).clip(0)
    paths = (paces * np.exp(1j * headings) * np.diff(seconds, prepend=0)[:, None]).cumsum(axis=0)
    paths += meeting_places - paths[np.searchsorted(seconds, moments), np.arange(groups)]

    group = np.repeat(np.arange(groups), rng.choice([1, 2, 3], groups, p=(0.6, 0.3, 0.1)))
    count, rank = len(group), np.arange(len(group)) - np.searchsorted(group, group)
    beside = (0.65j * rank + rng.normal(0, 0.2, count)) * np.exp(1j * headings[0, group])
    sway = 0.08 * waves(count, 0.3, 1.5) + 0.02 * paces[:, group] * waves(count, 5, 6.5)
    sideways = paces[:, group] * np.abs(np.cos(headings[:, group]))  # which shows the legs' swing
    widths = rng.uniform(0.45, 0.65, count) * (1 + 0.15 * sideways * (1 + waves(count, 10, 13)))
    statures = rng.normal(1.7, 0.1, count) * (1 + 0.006 * waves(count, 10, 13))
    sizes = np.stack([widths, statures, np.full_like(widths, 0.1)], axis=-1)
    return paths[:, group] + beside + sway, sizes
