"""One Lightning run: progress bar, checkpoints, resume, and a GPU where there is one."""

import logging
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Checkpoint, ModelCheckpoint, TQDMProgressBar
from pytorch_lightning.loggers import Logger

from spikingmot.errors import InputError

FORMAT = 1
LAST, BEST = "last.ckpt", "best.ckpt"
CHECKPOINTS_PER_RUN = 10
_HARMLESS = ".*(does not have many workers|exists and is not empty|is not resumable|LeafSpec)"


def fit(
    module: "Training",
    datamodule: pl.LightningDataModule,
    *,
    steps: int,
    folder: str | Path,
    logger: Logger | bool = False,
    monitor: str | None = None,
    **trainer_options: Any,
) -> None:
    """Train for `steps` optimiser steps, going on from `folder/last.ckpt` if that exists.

    If `monitor` names a value that validation logs, the weights that gave its lowest value are
    kept in `best.ckpt`, and `module` ends with them. `trainer_options` go to Lightning's Trainer.
    """
    if steps < 1:
        raise InputError(f"Training needs at least one step, not {steps}.")
    last, best = Path(folder) / LAST, Path(folder) / BEST
    if last.exists():
        load_weights(module, last)  # fails with a clear message, before Lightning tries
    interval = max(steps // CHECKPOINTS_PER_RUN, 1)
    options: dict[str, Any] = {
        "accelerator": "auto",
        "devices": 1,
        "val_check_interval": interval,
        "check_val_every_n_epoch": None,
        "num_sanity_val_steps": 0,
        "log_every_n_steps": min(interval, 50),
        "enable_model_summary": False,
        "use_distributed_sampler": False,
        **trainer_options,
    }
    callbacks = list(options.pop("callbacks", ()))
    if options.get("enable_progress_bar", True):
        callbacks.append(TQDMProgressBar(refresh_rate=min(interval, 20)))
    if monitor is not None:
        callbacks.append(
            ModelCheckpoint(
                folder, best.stem, monitor, save_weights_only=True, enable_version_counter=False
            )
        )
    logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _HARMLESS)
        trainer = pl.Trainer(
            max_steps=steps,
            max_epochs=-1,
            default_root_dir=folder,
            logger=logger,
            callbacks=[*callbacks, _SaveProgress(last, interval)],
            **options,
        )
        resume = last if last.exists() else None
        trainer.fit(module, datamodule=datamodule, ckpt_path=resume, weights_only=True)
    if monitor is not None:
        load_weights(module, best)


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    """A checkpoint's tensors and plain values. No code is run."""
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
        is_newer = checkpoint["format"] > FORMAT
        checkpoint["state_dict"] = dict(checkpoint["state_dict"])
    except Exception as error:  # a damaged pickle can raise almost anything
        raise InputError(
            f"{path} is missing, damaged, or not a checkpoint of plain weights. "
            "Restore it, or train again in an empty folder."
        ) from error
    if is_newer:
        raise InputError(
            f"{path} has format {checkpoint['format']}, and this release reads up to {FORMAT}. "
            "Upgrade spikingmot."
        )
    return checkpoint


def load_weights(module: torch.nn.Module, path: str | Path, prefix: str = "") -> None:
    """Give `module` the checkpoint's weights whose names start with `prefix`."""
    saved = read_checkpoint(path)["state_dict"]
    weights = {k.removeprefix(prefix): v for k, v in saved.items() if k.startswith(prefix)}
    try:
        module.load_state_dict(weights)
    except RuntimeError as error:
        raise InputError(
            f"{path} holds the weights of a different network. "
            "Use the settings that it was trained with, or train in an empty folder."
        ) from error


class Training(pl.LightningModule):
    """What `fit` trains. Its checkpoints say which format they have."""

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["format"] = FORMAT

    def scheduled(self, optimizer: torch.optim.Optimizer, warm_up: float) -> Any:
        """For `configure_optimizers`: a rate that rises for the share `warm_up`, then falls."""
        steps = self.trainer.max_steps
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (warm_up * steps), 1 - step / steps)
        )
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]


class _SaveProgress(Checkpoint):
    """Writes the checkpoint to resume from: after each validation, or every `interval` steps."""

    def __init__(self, path: Path, interval: int) -> None:
        self.path, self.interval = path, interval

    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        finished = trainer.global_step >= trainer.max_steps
        trainer.should_stop |= finished  # which makes Lightning validate the final weights too
        due = finished or trainer.global_step % self.interval == 0
        if due and not trainer.enable_validation:
            trainer.save_checkpoint(self.path, weights_only=False)

    def on_validation_end(self, trainer: pl.Trainer, *_: Any, **__: Any) -> None:
        trainer.save_checkpoint(self.path, weights_only=False)
