"""Generated scenes with crossings, occlusion and camera motion, and noisy detections of them."""

import zlib
from dataclasses import replace

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.boxes import from_cxcywh, overlapping_pairs, to_cxcywh, warp_boxes
from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError

_VIEW = np.array([1280, 720])  # pixels for every ten objects
_SPEED = (50, 200)  # pixels a second
_HEIGHT = (90, 170)  # pixels, at mid-height of the view


class Synthetic(Dataset):
    """Seeded scenes that need no download. No scene is in both `train` and `val`."""

    name = "synthetic"

    def __init__(
        self,
        seed: int = 0,
        train_scenes: int = 12,
        val_scenes: int = 6,
        objects: int = 12,
        length: int = 400,
        fps: float = 25,
    ) -> None:
        super().__init__()
        self.seed, self.objects, self.length, self.fps = seed, objects, length, fps
        self.scenes = {"train": train_scenes, "val": val_scenes}

    def load(self, split: str) -> list[Sequence]:
        names = (f"{self.name}-{split}-{n:02}" for n in range(1, self.scenes[split] + 1))
        return [replace(self.scene(self._seed(name)), name=name) for name in names]

    def scene(self, seed: int) -> Sequence:
        return generate_scene(seed, self.objects, self.length, self.fps)

    def detections(self, sequence: Sequence, source: str | None = None) -> BoxTable:
        return noisy_detections(sequence, self._seed(f"{sequence.name} detections"))

    def _seed(self, purpose: str) -> int:
        return zlib.crc32(f"{self.seed} {purpose}".encode())


def generate_scene(
    seed: int, objects: int = 12, length: int = 400, fps: float = 25, camera: float = 1.0
) -> Sequence:
    """A scene with `objects` boxes in every frame, in a view that grows to keep their density.

    Each object weaves from one edge of the view to another, and a new one enters as it leaves.
    `camera` scales the pan and zoom: 0 holds the camera still, and changes nothing else.
    """
    if objects < 1 or length < 1 or not fps > 0:
        raise InputError("A scene's objects, length and fps must all be positive.")
    rng = np.random.default_rng(seed)
    view = np.ceil(_VIEW * np.sqrt(objects / 10))
    frames, ids, centres = _crossings(rng, view, objects, length, fps)

    seconds, count = frames / fps, ids.max() + 1
    for sway, periods in (((70, 35), (3, 9)), ((12, 5), (0.7, 1.6))):  # weaving, then strides
        centres += sway * _waves(rng, count, periods, ids, seconds)
    sizes = rng.uniform(*_HEIGHT, (count, 1)) * rng.uniform((0.3, 1), (0.55, 1), (count, 2))
    nearness = 1 + 0.5 * (np.clip(centres[:, 1:] / view[1], 0, 1) - 0.5)
    sizes = sizes[ids] * nearness * (1 + (0.2, 0.06) * _waves(rng, count, (0.8, 3), ids, seconds))

    poses = _camera_poses(rng, view, np.arange(length) / fps, camera)
    boxes = warp_boxes(from_cxcywh(np.hstack([centres, sizes])), poses[frames - 1, :2])
    warps = poses @ np.linalg.inv(poses[np.maximum(np.arange(length) - 1, 0)])
    truth = BoxTable.build(frames, boxes, ids + 1)
    width, height = map(int, view)
    return Sequence(f"synthetic-{seed}", length, fps, width, height, truth, warps[:, :2].copy())


def noisy_detections(sequence: Sequence, seed: int) -> BoxTable:
    """Scored boxes in random order, with jitter, misses and false boxes that occlusion worsens."""
    rng = np.random.default_rng(seed)
    truth = sequence.objects
    hidden = _hidden_fractions(truth)
    found = np.flatnonzero(rng.random(len(truth)) > 0.02 + 0.9 * hidden**3)
    false = np.flatnonzero(rng.random(len(truth)) < 0.01 + 0.04 * hidden)
    rows = np.concatenate([found, false])
    jitter = np.concatenate([0.015 + 0.05 * hidden[found], np.full(len(false), 0.3)])
    scores = np.concatenate([0.92 - 0.55 * hidden[found] ** 2, rng.uniform(0.1, 0.6, len(false))])

    boxes = to_cxcywh(truth.boxes[rows])
    errors = jitter[:, None] * rng.standard_normal(boxes.shape)
    boxes[:, :2] += errors[:, :2] * boxes[:, 2:]
    boxes[:, 2:] *= np.exp(1.5 * errors[:, 2:])
    scores = np.clip(scores + rng.normal(0, 0.03, len(rows)), 0.05, 0.99)
    order = rng.permutation(len(rows))
    return BoxTable.build(
        truth.frames[rows[order]], from_cxcywh(boxes[order]), scores=scores[order]
    )


def _crossings(
    rng: np.random.Generator, view: Floats, objects: int, length: int, fps: float
) -> tuple[Ints, Ints, Floats]:
    """The frames, ids and centres of straight walks between opposite edges."""
    frames, centres = [], []
    for _ in range(objects):
        done = 0
        while done < length:
            ends = rng.random((2, 2))
            ends[:, int(rng.random() < 0.3)] = rng.permutation(2)  # most walk sideways
            start, end = ends * view
            steps = int(np.hypot(*(end - start)) / rng.uniform(*_SPEED) * fps) + 1
            walked = 0 if done else int(rng.integers(steps))  # the scene opens in mid-walk
            ahead = np.arange(min(steps - walked, length - done))
            frames.append(done + 1 + ahead)
            centres.append(start + np.outer((walked + ahead) / steps, end - start))
            done += len(ahead)
    ids = np.repeat(np.arange(len(frames)), [len(walk) for walk in frames])
    return np.concatenate(frames), ids, np.concatenate(centres)


def _waves(
    rng: np.random.Generator, count: int, periods: tuple[float, float], ids: Ints, seconds: Floats
) -> Floats:
    """Two sine waves for each of `count` ids, of random period, phase and size, at each row."""
    period = rng.uniform(*periods, (count, 2))[ids]
    phase, size = rng.random((2, count, 2))[:, ids]
    return size * np.sin(2 * np.pi * (seconds[:, None] / period + phase))


def _camera_poses(
    rng: np.random.Generator, view: Floats, seconds: Floats, strength: float
) -> Floats:
    """The (3, 3) map from the ground to each frame: a slow pan, a shake and a zoom."""
    only = np.zeros(len(seconds), np.int64)
    pan, shake, zoom = (_waves(rng, 1, p, only, seconds) for p in ((4, 10), (0.4, 1), (6, 12)))
    scale = np.exp(strength * zoom[:, :1] * 80 / view[0])  # the edges move alike at any size
    poses = np.tile(np.eye(3), (len(seconds), 1, 1))
    poses[:, [0, 1], [0, 1]] = scale
    poses[:, :2, 2] = (1 - scale) * view / 2 + strength * ((120, 30) * pan + 4 * shake)
    return poses


def _hidden_fractions(truth: BoxTable) -> Floats:
    """How much of each box is behind one other. A box whose foot is lower stands in front."""
    rows, others = overlapping_pairs(truth.boxes, truth.frames, truth.boxes, truth.frames)
    own, other = truth.boxes[rows], truth.boxes[others]
    shared = np.minimum(own[:, 2:], other[:, 2:]) - np.maximum(own[:, :2], other[:, :2])
    covered = (shared / (own[:, 2:] - own[:, :2])).prod(axis=1) * (other[:, 3] > own[:, 3])
    hidden = np.zeros(len(truth))
    np.maximum.at(hidden, rows, covered)
    return hidden
