"""One Weights & Biases run for each job."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from spikingmot.errors import InputError
from spikingmot.experiment.config import plain

_MODES = ("offline", "online", "disabled")


@contextmanager
def wandb_run(cfg: DictConfig, folder: Path, name: str) -> Iterator[Any]:
    """The job's run, finished on leaving the block. None if logging is disabled."""
    if cfg.logger.mode not in _MODES:
        raise InputError(
            f"Unknown logger.mode {cfg.logger.mode!r}. Choose from {', '.join(_MODES)}."
        )
    if cfg.logger.mode == "disabled":
        yield None
        return
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # it would call home even offline
    import wandb

    offline = cfg.logger.mode == "offline"
    settings = wandb.Settings(
        console="off", silent=offline, x_disable_stats=offline, x_disable_meta=offline
    )
    options = {"name": name, **plain(cfg.logger)}
    with wandb.init(dir=folder, config=plain(cfg), settings=settings, **options) as run:
        yield run
