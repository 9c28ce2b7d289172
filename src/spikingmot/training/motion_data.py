"""Training data for motion networks: pieces of true tracks, as a detector might show them."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

import numpy as np
import pytorch_lightning as pl
from torch.utils.data import DataLoader

from spikingmot.arrays import Bools, Floats, Ints
from spikingmot.boxes import is_proper
from spikingmot.data.sequence import Sequence
from spikingmot.data.track_order import track_order
from spikingmot.errors import InputError
from spikingmot.predictors.base import State

CLIP_FRAMES = 64  # after the frame that starts the track
HELD_OUT_EVERY = 10
VALIDATION_CLIPS = 128

# Shaped like the detector errors on the tune halves of DanceTrack and SportsMOT. The level gave
# the lowest one-step error there.
EDGE_NOISE = np.array([0.014, 0.005, 0.014, 0.005])  # typical, as a share of the box
NOISE_SPREAD = 0.7  # of the noise level's logarithm, between clips and again within a clip
LASTING_SHARE = 0.7  # of the noise's variance
MISS_RATE = 0.015  # the chance, in each frame, that a gap begins
MEAN_GAP = 4.0

# Turns white noise into noise of the same variance that keeps 0.85 of itself each frame.
_LAGS = np.subtract.outer(np.arange(CLIP_FRAMES + 1), np.arange(CLIP_FRAMES + 1))
_LASTING = np.linalg.cholesky(0.85 ** np.abs(_LAGS))


def unbroken_tracks(sequences: Iterable[Sequence]) -> list[Floats]:
    """The boxes of each object, cut wherever its annotation skips a frame."""
    tracks = []
    for sequence in sequences:
        objects = sequence.objects
        objects = objects[is_proper(objects.boxes)]
        order, frames_left = track_order(objects)
        tracks += np.split(objects.boxes[order], np.flatnonzero(frames_left == 0) + 1)
    return [track for track in tracks if len(track) >= 3]


class ClipSampler:
    """Draws clips from tracks, each start as likely as any other."""

    def __init__(self, tracks: list[Floats]) -> None:
        self.boxes = np.concatenate(tracks)
        self.frames_left: Ints = np.concatenate([np.arange(len(t))[::-1] for t in tracks])
        self.starts = np.flatnonzero(self.frames_left >= 2)

    def sample(self, clips: int, rng: np.random.Generator) -> State:
        """Rows of `first` box, then `truth`, `detected` and `seen` for `length` more frames."""
        starts = rng.choice(self.starts, clips)
        length = np.minimum(self.frames_left[starts], CLIP_FRAMES)
        truth = self.boxes[
            starts[:, None] + np.minimum(np.arange(CLIP_FRAMES + 1), length[:, None])
        ]
        mirrored = rng.random((clips, 1, 1)) < 0.5
        truth = np.where(mirrored, truth[..., [2, 1, 0, 3]] * [-1, 1, -1, 1], truth)
        detected = _jitter(truth, rng)
        return {
            "first": detected[:, 0],
            "truth": truth[:, 1:],
            "detected": detected[:, 1:],
            "seen": _seen(clips, rng),
            "length": length,
        }


def _jitter(truth: Floats, rng: np.random.Generator) -> Floats:
    """Move each edge by noise whose level varies, and most of which lasts for some frames."""
    brief, shocks, levels = rng.standard_normal((3, *truth.shape))
    noise = np.sqrt(1 - LASTING_SHARE) * brief + np.sqrt(LASTING_SHARE) * _LASTING @ shocks
    level = np.exp(NOISE_SPREAD * (rng.standard_normal((len(truth), 1, 1)) + _LASTING @ levels))
    shares = np.clip(EDGE_NOISE * level * noise, -0.4, 0.4)  # so that edges never cross
    return truth + shares * np.tile(truth[..., 2:] - truth[..., :2], 2)


def _seen(clips: int, rng: np.random.Generator) -> Bools:
    frames = np.arange(CLIP_FRAMES)
    begins = rng.random((clips, CLIP_FRAMES)) < MISS_RATE
    ends = np.where(begins, frames + rng.geometric(1 / MEAN_GAP, begins.shape), 0)
    return np.maximum.accumulate(ends, axis=1) <= frames


class MotionData(pl.LightningDataModule):
    """Each training batch holds the clips that start at that step.

    Every tenth track is held out for validation, unless there are fewer than ten.
    """

    def __init__(self, sequences: Iterable[Sequence], clips_per_step: int, seed: int) -> None:
        super().__init__()
        tracks = unbroken_tracks(sequences)
        if not tracks:
            raise InputError(
                "There is nothing to train on: no object is annotated in three frames in a row."
            )
        held_out = slice(HELD_OUT_EVERY - 1, None, HELD_OUT_EVERY)
        self.validation = ClipSampler(tracks[held_out] or tracks)
        del tracks[held_out]
        self.training = ClipSampler(tracks)
        self.clips_per_step, self.seed = clips_per_step, seed

    def train_dataloader(self) -> Iterator[State]:
        # A batch depends only on these three numbers, so a resumed run sees the same data.
        assert self.trainer is not None
        for step in count(self.trainer.global_step):
            rng = np.random.default_rng([self.seed, self.trainer.global_rank, step])
            yield self.training.sample(self.clips_per_step, rng)

    def val_dataloader(self) -> Iterable[State]:
        batches: Any = [self.validation.sample(VALIDATION_CLIPS, np.random.default_rng(0))]
        return DataLoader(batches, batch_size=None, collate_fn=dict)

    def transfer_batch_to_device(self, batch: State, *_: Any) -> State:
        return batch  # tracks are NumPy arrays, here as in the tracker
