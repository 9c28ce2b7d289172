"""Random training clips cut from annotated sequences."""

from dataclasses import dataclass, field, replace

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints
from spikingmot.data.damage import Damage, Range, log_uniform
from spikingmot.data.lens import cut_to_view
from spikingmot.data.sequence import BoxTable, Sequence

MAX_ABSENCE = 0.7  # seconds out of view, after which an object may count as a new one


@dataclass(frozen=True)
class Augmentation:
    """A recipe. A plain number is a chance per clip; a range gives the strength when it applies.

    Ranges of factors (`speed`, `fps`, `aspect`, `view`) are sampled evenly in the logarithm.
    """

    mirror: float = 0.5
    reverse: float = 0.5
    transpose: float = 0.0  # swap x and y: wide objects, and no depth order to rely on
    change_speed: float = 0.5
    speed: Range = (0.7, 1.4)
    change_fps: float = 0.0
    fps: Range = (5, 60)
    stretch: float = 0.5
    aspect: Range = (0.8, 1.25)
    shift_half: float = 0.4  # half of the identities play from another moment
    overlay: float = 0.0  # a second scene on top of the first
    thin: float = 0.0  # keep a random share of the identities
    move_camera: float = 0.0
    pan: Range = (0.0, 0.25)  # frame sizes a second
    zoom: Range = (0.0, 0.15)  # log of the factor, a second
    shake: Range = (0.0, 0.003)  # frame sizes
    crop: float = 0.0
    view: Range = (0.4, 0.9)  # of the frame's sides
    cut_at_border: float = 0.7  # otherwise boxes reach beyond the frame, as in MOT17
    forget_leavers: float = 0.0  # an object that returns to the view is a new one, as on a street

    damage: Damage = field(default_factory=Damage)  # to the detections of a clip

    def clip(self, sequences: list[Sequence], length: int, rng: np.random.Generator) -> Sequence:
        """`length` frames of true objects from a random place in a random sequence.

        A source that is too short plays back and forth, and whoever had left it returns as another.
        """
        source = sequences[rng.integers(len(sequences))]
        fps = round(log_uniform(self.fps, rng)) if rng.random() < self.change_fps else source.fps
        speed = log_uniform(self.speed, rng) if rng.random() < self.change_speed else 1.0
        seconds = np.arange(length) * speed / fps
        if rng.random() < self.reverse:
            seconds = seconds[::-1]

        boxes = self._play(source, seconds, rng)
        if rng.random() < self.overlay:
            other = self._play(sequences[rng.integers(len(sequences))], seconds, rng)
            boxes = np.concatenate([boxes, other], axis=1)
        if rng.random() < self.thin:
            boxes = boxes[
                :, rng.permutation(boxes.shape[1])[: rng.integers(boxes.shape[1] + 1) + 1]
            ]
        boxes = self._film(boxes, fps, rng)

        size = np.array([source.width, source.height], np.float64)
        if rng.random() < self.transpose:
            boxes, size = boxes[..., [1, 0, 3, 2]], size[::-1]
        if rng.random() < self.stretch:
            size = size * [log_uniform(self.aspect, rng), 1]
        present = (boxes[..., 2] > boxes[..., 0]) & (boxes[..., 3] > boxes[..., 1])
        frames, columns = np.nonzero(present)
        ids = _visits(present, fps)[present] if rng.random() < self.forget_leavers else columns
        objects = BoxTable.build(frames + 1, boxes[frames, columns] * np.tile(size, 2), ids)
        return Sequence(source.name, length, fps, round(size[0]), round(size[1]), objects)

    def _play(self, source: Sequence, seconds: Floats, rng: np.random.Generator) -> Floats:
        """A (frames, objects, 4) scene, in frame sizes, with NaN where an object is absent."""
        offsets = (seconds * source.fps).round(6)
        room = source.length - np.ceil(offsets.max())
        starts = rng.integers(room if room > 0 else source.length, size=2)
        parity = int(rng.integers(2))
        if rng.random() < self.shift_half:
            halves = [(starts[0], parity), (starts[1], 1 - parity)]
            parts = [_resample(source, start + offsets, half) for start, half in halves]
            boxes = np.concatenate(parts, axis=1)
        else:
            boxes = _resample(source, starts[0] + offsets, None)
        boxes /= [source.width, source.height] * 2
        if rng.random() < self.mirror:
            boxes[..., [0, 2]] = 1 - boxes[..., [2, 0]]
        return boxes

    def _film(self, boxes: Floats, fps: float, rng: np.random.Generator) -> Floats:
        """The scene as a moving or cropped camera sees it."""
        moves, crops = rng.random() < self.move_camera, rng.random() < self.crop
        if not (moves or crops):
            return boxes
        length = len(boxes)
        view = log_uniform(self.view, rng) if crops else 1.0
        centres = np.tile(0.5 + (1 - view) * rng.uniform(-0.5, 0.5, 2), (length, 1))
        views = np.full((length, 1), view)
        if moves:
            pan = view * rng.uniform(*self.pan) * np.array([1, 0.4])
            centres += pan * _wander(length, fps, 2, rng)
            centres += rng.normal(0, view * rng.uniform(*self.shake), centres.shape)
            views *= np.exp(rng.uniform(*self.zoom) * _wander(length, fps, 1, rng))
        boxes = (boxes - np.tile(centres, 2)[:, None]) / views[:, None] + 0.5
        inside, visible = cut_to_view(boxes, 1, 1)
        kept = inside if rng.random() < self.cut_at_border else boxes
        return np.where(visible[..., None], kept, np.nan)


MILD = Augmentation()
"""For a model of one dataset: new crossings, but the same kind of footage and the same detector."""

WIDE = Augmentation(
    transpose=0.1,
    speed=(0.5, 1.6),
    change_fps=0.5,
    aspect=(0.6, 3.0),
    shift_half=0.3,
    overlay=0.15,
    thin=0.1,
    move_camera=0.4,
    crop=0.3,
    forget_leavers=0.5,
    damage=Damage(
        jitter=0.4,
        dim_objects=0.2,
        warp_scores=0.4,
        remove_scores=0.1,
        raise_floor=0.3,
        drop=0.35,
        add_ghosts=0.3,
    ),
)
"""For a model that must cope with any footage and any detector."""


def _resample(source: Sequence, times: Floats, parity: int | None) -> Floats:
    """Every object, or those with even or odd ids, at fractional frame indices from 0."""
    last = max(source.length - 1, 1)
    turns = np.diff(times // last, prepend=times[0] // last) != 0
    times = last - np.abs(times % (2 * last) - last)
    before, after = np.floor(times).astype(np.int64), np.ceil(times).astype(np.int64)
    first, stop = before.min(), after.max() + 1
    window = slice(*np.searchsorted(source.truth.frames, [first + 1, stop + 1]))
    objects = replace(source, truth=source.truth[window]).objects
    if parity is not None:
        objects = objects[objects.ids % 2 == parity]
    identities, columns = np.unique(objects.ids, return_inverse=True)
    boxes = np.full((stop - first, len(identities), 4), np.nan)
    boxes[objects.frames - 1 - first, columns] = objects.boxes
    start, end = boxes[before - first], boxes[after - first]
    return _split_at_turns(start + (times - before)[:, None, None] * (end - start), turns)


def _split_at_turns(boxes: Floats, turns: Bools) -> Floats:
    """Give a new column to each object that is absent when the playback turns round."""
    absent = np.isnan(boxes[..., 0])
    frames, objects = np.nonzero(~absent)
    lives = (absent & turns[:, None]).cumsum(axis=0)[frames, objects]
    keys, columns = np.unique(lives * boxes.shape[1] + objects, return_inverse=True)
    split = np.full((len(boxes), len(keys), 4), np.nan)
    split[frames, columns] = boxes[frames, objects]
    return split


def _visits(present: Bools, fps: float) -> Ints:
    """(frames, objects) ids that change whenever an object returns from a real absence."""
    times = np.arange(len(present))[:, None]
    last_seen = np.maximum.accumulate(np.where(present, times, -np.inf))
    absence = times - np.vstack([np.full_like(last_seen[:1], -np.inf), last_seen[:-1]])
    arrives = present & (absence > 1 + MAX_ABSENCE * fps)
    return arrives.T.cumsum().reshape(present.T.shape).T


def _wander(length: int, fps: float, axes: int, rng: np.random.Generator) -> Floats:
    """A smooth, bounded (length, axes) path whose speed is about one unit a second."""
    frequencies = rng.uniform(0.5, 3.0, (3, axes))  # radians a second
    phases = np.arange(length)[:, None, None] / fps * frequencies + rng.uniform(0, 7, (3, axes))
    return (np.sin(phases) / frequencies).sum(axis=1) / 1.5**0.5
