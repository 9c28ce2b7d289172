"""A job's association: built from its config, with a pair network trained or loaded if it has one.

torch is imported only for a pair network, so that a classical job does not wait for it.
"""

from __future__ import annotations

import logging
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from omegaconf import DictConfig

from spikingmot.data.sequence import digest
from spikingmot.errors import InputError
from spikingmot.experiment.checkpoints import checkpoint_folder, claim
from spikingmot.experiment.config import build, check_count, check_kind, plain
from spikingmot.predictors.base import Predictor
from spikingmot.tracking.association import Association
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.model import model_folder

if TYPE_CHECKING:
    from spikingmot.predictors.runtime import Runner
    from spikingmot.tracking.pairs.network import PairNetwork

WEIGHTS, EXPORT = "association.pt", "association.onnx"

log = logging.getLogger(__name__)


def check_association(cfg: DictConfig) -> None:
    """Refuse a bad option now, before any training."""
    settings = plain(cfg.association)
    if "network" not in settings:
        build(settings, "association")
        return
    for name in ("min_logit", "wariness"):
        check_kind(f"association.{name}", settings[name], float)
    for field in fields(LifeCycle):
        check_kind(f"association.{field.name}", settings[field.name], field.type)
    check_count("association.train.steps", settings["train"]["steps"])
    for name in ("learning_rate", "vote_seconds"):
        check_kind(f"association.train.{name}", settings["train"][name], float)


def prepare_association(
    cfg: DictConfig, predictor: Predictor, job: Path, run: Any = None
) -> tuple[Association, PairNetwork | None]:
    """The association, and its network if it has one. Training logs to the W&B `run`, if any."""
    settings = plain(cfg.association)
    if "network" not in settings:
        return build(settings, "association"), None
    import pytorch_lightning as pl

    from spikingmot.predictors.torch_runtime import TorchRunner
    from spikingmot.tracking.pairs.association import PairAssociation
    from spikingmot.training.pairs import load_network, save_network

    pl.seed_everything(cfg.seed, verbose=False)
    if earlier := settings["weights"] or settings["train"]["start_from"]:
        network = load_network(model_folder(str(earlier)) / WEIGHTS)
        for name, value in network.settings.items():
            if settings["network"][name] != value:
                raise InputError(
                    f"The pair network of {earlier} has association.network.{name}={value}. Give "
                    "the same, or train from nothing with association.train.start_from=null."
                )
    else:
        network = build(settings["network"], "association.network")
    life_cycle = LifeCycle(**{field.name: settings[field.name] for field in fields(LifeCycle)})
    runner = TorchRunner(network, ["logits"])
    association = PairAssociation(
        runner, float(settings["min_logit"]), float(settings["wariness"]), life_cycle
    )
    if not settings["weights"]:
        _train(cfg, predictor, runner, network, checkpoint_folder(job, "association"), run)
    if cfg.export or not settings["weights"]:
        save_network(network, job / "model" / WEIGHTS)
    return association, network


def _train(
    cfg: DictConfig,
    predictor: Predictor,
    runner: Runner,
    network: PairNetwork,
    folder: Path,
    run: Any,
) -> None:
    from pytorch_lightning.loggers import WandbLogger

    from spikingmot.experiment.footage import describe_footage, prepare_footage
    from spikingmot.training.pair_data import Rollouts
    from spikingmot.training.pairs import train_pairs

    footage = prepare_footage(cfg)
    parts = {name: plain(cfg[name]) for name in ("association", "predictor")}
    labels = digest(sequence.truth for part in footage for sequence in part.sequences)
    claim(folder, parts | {"data": describe_footage(cfg), "labels": labels, "seed": cfg.seed})
    options = plain(cfg.association.train)
    for key in ("start_from", "augmentation", "scenes", "detectors"):
        del options[key]
    log.info(f"Training the pair network on {sum(len(f.sequences) for f in footage)} sequences")
    rollouts = Rollouts(footage, predictor, runner, options.pop("vote_seconds"), cfg.seed)
    logger = run is not None and WandbLogger(experiment=run)
    train_pairs(network, rollouts, folder=folder, logger=logger, **options)


def export_association(
    association: Association, network: PairNetwork | None, job: Path
) -> Association:
    """The association as `save_model` takes it: with its network's export in place of a runner."""
    if network is None:
        return association
    from spikingmot.training.pairs import export_network

    export_network(network, job / "model" / EXPORT)
    return replace(association, runner=job / "model" / EXPORT)  # type: ignore[type-var]
