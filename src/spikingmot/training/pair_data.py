"""Batches for the pair network, made by tracking simulated clips with that very network."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pytorch_lightning as pl
import torch

from spikingmot.arrays import Floats, Ints
from spikingmot.data.augment import Augmentation
from spikingmot.data.damage import Damage, Range
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.detectors.simulator import Simulator
from spikingmot.predictors.base import Predictor
from spikingmot.predictors.runtime import Arrays, Runner
from spikingmot.tracking.batch import interleave
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.loop import TrackingLoop
from spikingmot.training.pair_labels import Apprentice, Lesson, identify

# Training tracks by these rules, so that a job's thresholds can change without a new network.
MIN_LOGIT, WARINESS = -2.0, 4.0
LIFE_CYCLE = LifeCycle(birth_score=0.2, confirm_hits=1, max_lost_seconds=5.0, confirm_score=0.5)

CLIP_FRAMES = 400
BOXES_A_FRAME = 500  # over all the clips that advance together
REPLAY_FRAMES = 1_600  # lessons are drawn from this many of the last frames
PAIRS_A_BATCH = 2_048
BLOCK = 256  # oneDNN compiles code for each new number of rows, so rows come in whole blocks


class Take(NamedTuple):
    """A clip, and how its detections are to be made."""

    clip: Sequence
    damage: Damage
    simulator: Simulator
    severity: float


@dataclass(frozen=True)
class Footage:
    """Scenes to train on, and how detections are made from them.

    Args:
        simulators: Each clip gets one of them, at a severity drawn from its range.
        share: How many of the training boxes come from here, against the other footage's shares.
    """

    sequences: list[Sequence]
    augmentation: Augmentation
    simulators: list[tuple[Simulator, Range]]
    share: float = 1.0

    def sample(self, boxes: float, rng: np.random.Generator) -> Iterator[Take]:
        """Clips that hold about `boxes` objects a frame between them."""
        while boxes > 0:
            clip = self.augmentation.clip(self.sequences, CLIP_FRAMES, rng)
            boxes -= max(len(clip.truth) / CLIP_FRAMES, 2)
            simulator, severities = self.simulators[rng.integers(len(self.simulators))]
            yield Take(clip, self.augmentation.damage, simulator, rng.uniform(*severities))


def detect(takes: list[Take], rng: np.random.Generator) -> Iterator[tuple[Sequence, BoxTable]]:
    """Each clip and its detections. A simulator does all its clips at once, which is faster."""
    for simulator in dict.fromkeys(take.simulator for take in takes):
        own = [take for take in takes if take.simulator is simulator]
        tables = simulator.simulate([t.clip.truth for t in own], rng, [t.severity for t in own])
        for (clip, damage, _, _), table in zip(own, tables, strict=True):
            objects, table = damage.haunt(clip.truth, table, rng)
            yield replace(clip, truth=objects), damage.degrade(table, rng)


@dataclass(eq=False)
class Rollouts(pl.LightningDataModule):
    """Each batch tracks one more frame of many clips, and mixes lessons from recent frames."""

    footage: list[Footage]
    predictor: Predictor
    runner: Runner
    vote_seconds: float
    seed: int

    def __post_init__(self) -> None:
        super().__init__()

    def train_dataloader(self) -> Iterator[list[torch.Tensor]]:
        assert self.trainer is not None
        rng = np.random.default_rng([self.seed, self.trainer.global_rank, self.trainer.global_step])
        recent: deque[Lesson] = deque(maxlen=REPLAY_FRAMES)
        while True:
            for lesson in self._episode(rng):
                recent.append(lesson)
                drawn: list[Lesson] = []
                while sum(len(lesson.groups) + 1 for lesson in drawn) < PAIRS_A_BATCH:
                    drawn.append(recent[rng.integers(len(recent))])
                batch = join(drawn)
                features, groups = pad(batch.features, batch.groups)
                extra = len(groups) - len(batch.groups)
                targets = np.pad(batch.targets, ((0, extra), (0, 0)))
                weights = np.pad(batch.weights, (0, extra))
                yield [torch.from_numpy(array) for array in (features, groups, targets, weights)]

    def _episode(self, rng: np.random.Generator) -> Iterator[Lesson]:
        boxes_a_share = BOXES_A_FRAME / sum(footage.share for footage in self.footage)
        takes = [take for f in self.footage for take in f.sample(f.share * boxes_a_share, rng)]
        clips = list(detect(takes, rng))
        apprentice = Apprentice(self._run, MIN_LOGIT, WARINESS, LIFE_CYCLE, self.vote_seconds, rng)
        loop = TrackingLoop(self.predictor, apprentice, np.array([c.fps for c, _ in clips], float))
        labels = [identify(detections, clip.truth) for clip, detections in clips]
        for _, detections in interleave([table for _, table in clips], CLIP_FRAMES, labels):
            loop.step(detections)
            while apprentice.lessons:
                yield apprentice.lessons.pop()

    def _run(self, inputs: Arrays) -> Arrays:
        """Run the network in the trainer's precision."""
        assert self.trainer is not None
        features, groups = pad(inputs["features"], inputs["groups"])
        with self.trainer.precision_plugin.forward_context():
            logits = self.runner({"features": features, "groups": groups})["logits"]
        return {"logits": logits[: len(inputs["groups"])]}


def pad(features: Floats, groups: Ints) -> tuple[Floats, Ints]:
    """Fill the last block with blank pairs that have no rivals."""
    extra = -len(groups) % BLOCK
    alone = groups.size + np.arange(2 * extra).reshape(extra, 2)
    blank = np.zeros((extra, features.shape[1]), features.dtype)
    return np.concatenate([features, blank]), np.concatenate([groups, alone])


def join(lessons: list[Lesson]) -> Lesson:
    joined = Lesson._make(map(np.concatenate, zip(*lessons, strict=True)))
    sizes = np.array([len(lesson.groups) for lesson in lessons])
    joined.groups[:] += np.repeat(2 * (sizes.cumsum() - sizes), sizes)[:, None]
    return joined
