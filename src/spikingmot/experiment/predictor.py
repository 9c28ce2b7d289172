"""A job's motion predictor: built from its config, then trained or given earlier weights."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.utils import get_object
from omegaconf import DictConfig

from spikingmot.data.sequence import digest
from spikingmot.experiment.checkpoints import checkpoint_folder, claim, require
from spikingmot.experiment.config import build, plain
from spikingmot.experiment.datasets import training_datasets, training_sequences
from spikingmot.predictors.base import Predictor

if TYPE_CHECKING:
    from spikingmot.predictors.network import MotionNetwork

log = logging.getLogger(__name__)


def prepare_predictor(
    cfg: DictConfig, job: Path, run: Any = None
) -> tuple[Predictor, MotionNetwork | None]:
    """The predictor, and its network if it has one. Training logs to the W&B `run`, if any."""
    if not hasattr(get_object(cfg.predictor._target_), "predictor"):  # as a MotionNetwork has
        return build(plain(cfg.predictor), "predictor"), None
    # Imported here, since a filter's job should not wait for torch and Lightning.
    import pytorch_lightning as pl
    from pytorch_lightning.loggers import WandbLogger

    from spikingmot.training.motion import load_motion, train_motion

    pl.seed_everything(cfg.seed, verbose=False)
    network = build(plain(cfg.predictor), "predictor")
    if cfg.weights is not None:
        folder = checkpoint_folder(str(cfg.weights), "predictor")
        # Most neurons have no weights, so the wrong kind would load without complaint.
        require(folder, {"predictor": plain(cfg.predictor)}, "Repeat its options.")
        load_motion(network, folder)
    else:
        folder = checkpoint_folder(job, "predictor")
        options = plain(cfg.train) | {"datasets": training_datasets(cfg)}
        sequences = training_sequences(cfg)
        settings = {"predictor": plain(cfg.predictor), "train": options, "seed": cfg.seed}
        claim(folder, settings | {"labels": digest(sequence.truth for sequence in sequences)})
        del options["datasets"]
        log.info(f"Training {type(network).__name__} on {len(sequences)} sequences")
        logger = run is not None and WandbLogger(experiment=run)
        train_motion(network, sequences, folder=folder, seed=cfg.seed, logger=logger, **options)
    return network.predictor(), network
