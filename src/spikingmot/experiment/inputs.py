"""What a job tracks and is scored on, prepared once for all the jobs of a process."""

import json
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from omegaconf import DictConfig

from spikingmot.arrays import Floats
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError
from spikingmot.evaluation.scoring import Scorer
from spikingmot.experiment.config import build, plain
from spikingmot.experiment.datasets import open_dataset
from spikingmot.predictors.base import Predictor
from spikingmot.tracking.association import Association
from spikingmot.tracking.batch import track_sequences
from spikingmot.tracking.deepsort import DeepSort


class Inputs:
    def __init__(
        self, dataset: dict[str, Any], detector: dict[str, Any], split: str, camera: bool | str
    ) -> None:
        self.dataset, self.split = open_dataset(dataset), split
        self._detector, self._camera_motion = detector, bool(camera)
        self.sequences = self.dataset.sequences(split)
        if not self.sequences:
            raise InputError(f"The {split} split of {self.dataset.name} has no sequences.")
        if isinstance(camera, str):
            from spikingmot.tracking.camera import with_camera_motion

            self.sequences = [with_camera_motion(s, camera) for s in self.sequences]
        self.scorer = Scorer(self.sequences)

    @cached_property
    def detections(self) -> list[BoxTable]:
        return build(self._detector, "detector").detect(self.dataset, self.split)

    @cached_property
    def embeddings(self) -> list[Floats]:
        from spikingmot.tracking.appearance import embed_sequences

        return embed_sequences(self.sequences, self.detections)

    @property
    def check_names(self) -> list[str]:
        """The sequences that are in the `check` half."""
        within = self.split in ("val", "check")
        return [sequence.name for sequence in self.dataset.sequences("check")] if within else []

    def subset(self, count: int | None, frames: int | None) -> dict[int, Sequence]:
        """The first `frames` of `count` evenly spaced sequences, by index. None is all."""
        total = len(self.sequences)
        indices = np.linspace(0, total - 1, min(count or total, total)).astype(int).tolist()
        whole = {index: self.sequences[index] for index in indices}
        return {i: s.cut(1, min(s.length, frames or s.length)) for i, s in whole.items()}

    def track(
        self, predictor: Predictor, association: Association, subset: dict[int, Sequence]
    ) -> list[BoxTable]:
        boxes = {i: self.detections[i].window(1, s.length) for i, s in subset.items()}
        embeddings = None
        if isinstance(association, DeepSort):
            embeddings = [self.embeddings[i][: len(table)] for i, table in boxes.items()]
        sequences, tables = list(subset.values()), list(boxes.values())
        return track_sequences(
            predictor, association, sequences, tables, self._camera_motion, embeddings
        )


def load_inputs(cfg: DictConfig) -> Inputs:
    return _load(
        json.dumps([plain(cfg.dataset), plain(cfg.detector), cfg.split, cfg.camera_motion])
    )


@lru_cache(maxsize=8)
def _load(settings: str) -> Inputs:
    return Inputs(*json.loads(settings))
