"""The datasets that a job names, read once for all the jobs of a process."""

import json
from functools import cache
from typing import Any

from omegaconf import DictConfig, OmegaConf

from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import Sequence
from spikingmot.experiment.config import build, named_settings, plain


def open_dataset(settings: dict[str, Any]) -> Dataset:
    return _open(json.dumps(settings))


@cache
def _open(settings: str) -> Dataset:
    return build(json.loads(settings), "dataset")


def training_datasets(cfg: DictConfig) -> list[dict[str, Any]]:
    """The settings of each of `train.datasets`. The job's own dataset keeps its options."""
    own, names = plain(cfg.dataset), cfg.train.datasets
    if not names:
        return [own]
    names = list(names) if OmegaConf.is_list(names) else [names]
    named = (named_settings("dataset", name) for name in dict.fromkeys(names))
    return [own if other["_target_"] == own["_target_"] else other for other in named]


def training_sequences(cfg: DictConfig) -> list[Sequence]:
    datasets = map(open_dataset, training_datasets(cfg))
    return [sequence for dataset in datasets for sequence in dataset.sequences("train")]
