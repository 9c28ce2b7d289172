"""Train a motion network the way it is used: on tracks that advance frame by frame."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pytorch_lightning.loggers import Logger
from torch import Tensor

from spikingmot.arrays import Floats
from spikingmot.boxes import displacement, paired_iou
from spikingmot.data.sequence import Sequence
from spikingmot.predictors.base import State
from spikingmot.predictors.learned import LearnedPredictor
from spikingmot.predictors.network import Frame, MotionNetwork, Outputs
from spikingmot.predictors.runtime import Arrays
from spikingmot.training.fit import BEST, Training, fit, load_weights
from spikingmot.training.motion_data import CLIP_FRAMES, MotionData

DEFAULT_STEPS = 500
VALIDATION_FRAMES = 16


def train_motion(
    network: MotionNetwork,
    sequences: Iterable[Sequence],
    *,
    folder: str | Path,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
    batch: int = 128,
    learning_rate: float | None = None,
    logger: Logger | bool = False,
    **trainer_options: Any,
) -> None:
    """Train on the true tracks of `sequences`, and leave the best weights in `network`.

    Each step advances about `batch` tracks by two frames. `seed` fixes the data; the initial
    weights are the caller's. A run that was interrupted in `folder` goes on from there.
    """
    clips_per_step = max(round(2 * batch / CLIP_FRAMES), 1)
    fit(
        MotionTraining(network, learning_rate or _learning_rate(network)),
        MotionData(sequences, clips_per_step, seed),
        steps=steps,
        folder=folder,
        logger=logger,
        monitor="val/error",
        **{"gradient_clip_val": 1.0, **trainer_options},
    )


def load_motion(network: MotionNetwork, folder: str | Path) -> None:
    """Give `network` the best weights of the run in `folder`."""
    load_weights(network, Path(folder) / BEST, prefix="network.")


def _learning_rate(network: MotionNetwork) -> float:
    """Adam's best rate falls with the width of the layers."""
    widest = max((w.shape[1] for w in network.parameters() if w.ndim == 2), default=1)
    return min(1.0 / widest, 0.01)


class Unroll:
    """Steps tracks through their clips with the tracker's own `LearnedPredictor`.

    It stands in for that predictor's runner, to keep the gradients from one frame to the next.
    """

    def __init__(self, network: MotionNetwork) -> None:
        self.network, self.device = network, next(network.parameters()).device
        self.predictor = LearnedPredictor(self._run, network.row_shapes)
        self.outputs: Outputs = {}

    def start(self, clips: State) -> State:
        age = np.zeros(len(clips["first"]), np.int64)
        return {**clips, **self.predictor.start(clips["first"]), "age": age}

    def advance(self, tracks: State) -> tuple[Frame, Floats]:
        """Predict each track's next frame and show it what was detected there.

        Returns that frame for the loss, and the IoU of each prediction with the true box.
        """
        rows = np.arange(len(tracks["age"]))
        truth, detected, seen = (
            tracks[name][rows, tracks["age"]] for name in ("truth", "detected", "seen")
        )
        target = displacement(tracks["last"], truth).astype(np.float32)
        overlaps = paired_iou(self.predictor.predict(tracks), rows, truth, rows)
        self.predictor.correct(tracks, np.where(seen, rows, -1), detected)
        tracks["age"] = tracks["age"] + 1
        return Frame(self.outputs, torch.as_tensor(target, device=self.device)), overlaps

    def _run(self, inputs: Arrays) -> Arrays:
        tensors = {k: torch.as_tensor(array, device=self.device) for k, array in inputs.items()}
        if "memory" in inputs and self.outputs:
            tensors["memory"] = self.outputs["next_memory"]
        self.outputs = self.network(**tensors)
        return {name: self.outputs[name].detach().cpu().numpy() for name in self.network.outputs}


class MotionTraining(Training):
    """Keeps a pool of tracks of all ages. Each step adds new ones and trains on two frames.

    So histories hold the network's own predictions where a box was missed, and membranes are as
    old as they are in tracking.
    """

    def __init__(self, network: MotionNetwork, learning_rate: float) -> None:
        super().__init__()
        self.network, self.learning_rate = network.train(), learning_rate
        self.pool: State = {}

    def training_step(self, clips: State) -> Tensor:
        unroll = Unroll(self.network)
        tracks = unroll.start(clips)
        if self.pool:
            alive = self.pool["age"] + 2 <= self.pool["length"]
            tracks = {k: np.concatenate([self.pool[k][alive], new]) for k, new in tracks.items()}
        self.pool = tracks
        (now, _), (after, _) = unroll.advance(tracks), unroll.advance(tracks)
        loss = self.network.loss(now, after)
        self.log("train/loss", loss, prog_bar=True, batch_size=1)
        return loss

    def validation_step(self, clips: State) -> None:
        unroll = Unroll(self.network)
        tracks = unroll.start(clips)
        overlaps = np.stack([unroll.advance(tracks)[1] for _ in range(VALIDATION_FRAMES)], axis=1)
        in_clip = np.arange(VALIDATION_FRAMES) < clips["length"][:, None]
        error = 100 * (1 - float(overlaps[in_clip].mean()))
        self.log("val/error", error, prog_bar=True, batch_size=1, sync_dist=True)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), self.learning_rate, fused=True)
        return self.scheduled(optimizer, warm_up=0.05)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        super().on_save_checkpoint(checkpoint)
        checkpoint["pool"] = {name: torch.tensor(rows) for name, rows in self.pool.items()}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.pool = {name: rows.numpy() for name, rows in checkpoint["pool"].items()}
