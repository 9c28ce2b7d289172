"""Trains the pair network inside the tracking loop."""

from pathlib import Path
from typing import Any

import torch
from pytorch_lightning.loggers import Logger
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from spikingmot.data.atomic import atomic_path
from spikingmot.errors import InputError
from spikingmot.tracking.pairs.association import REAL, SAME
from spikingmot.tracking.pairs.features import FEATURES
from spikingmot.tracking.pairs.network import MAX_LOGIT, PairNetwork, group_sums
from spikingmot.training.export import export
from spikingmot.training.fit import FORMAT, Training, fit, load_weights, read_checkpoint
from spikingmot.training.pair_data import Rollouts
from spikingmot.training.soap import Soap

EARLY_ROUND_WEIGHT = 0.2
REALITY_WEIGHT = 0.3
WARM_UP = 0.02  # of the steps


def matching_loss(logits: Tensor, groups: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy of a softmax over each track's pairs, plus one over each detection's.

    Each softmax has a fixed logit 0 for "none". `logits` is (pairs, rounds), and so many losses
    are returned. Pairs whose target is -1 take no part.
    """
    logits = logits.clamp(max=MAX_LOGIT)
    odds = logits.exp() * (targets >= 0)[:, None]
    # A group's label is the index of one of its own entries, so that entry's weight is the group's.
    totals = group_sums(odds.repeat_interleave(2, dim=0), groups.flatten())
    normalisers = weights.repeat_interleave(2)[:, None] * totals.log1p()
    return normalisers.sum(dim=0) - 2 * ((weights * (targets > 0))[:, None] * logits).sum(dim=0)


class PairTraining(Training):
    def __init__(self, network: PairNetwork, learning_rate: float) -> None:
        super().__init__()
        self.network, self.learning_rate = network, learning_rate

    def training_step(self, batch: list[Tensor], _: int) -> Tensor:
        features, groups, targets, weights = batch
        logits, opinions = self.network.deliberate(features, groups)
        rounds = torch.cat([logits[:, SAME, None], *opinions], dim=1)
        matching = matching_loss(rounds, groups, targets[:, SAME], weights)
        reality = binary_cross_entropy_with_logits(
            logits[:, REAL], targets[:, REAL], weights, reduction="sum"
        )
        loss = matching[0] + EARLY_ROUND_WEIGHT * matching[1:].sum() + REALITY_WEIGHT * reality
        pairs = weights.sum().clamp(min=1)
        if self.global_step % 10 == 0:  # logging costs a good part of so small a step
            self.log("matching_loss", matching[0].detach() / pairs, prog_bar=True)
        return loss / pairs

    def configure_optimizers(self) -> Any:
        return self.scheduled(Soap(self.parameters(), self.learning_rate), WARM_UP)


def train_pairs(
    network: PairNetwork,
    rollouts: Rollouts,
    *,
    steps: int,
    learning_rate: float,
    folder: Path,
    logger: Logger | bool = False,
    **trainer_options: Any,
) -> None:
    """Train `network`, which must be the one that `rollouts` tracks with. Resumes in `folder`."""
    module = PairTraining(network.train(), learning_rate)
    fit(module, rollouts, steps=steps, folder=folder, logger=logger, **trainer_options)


def save_network(network: PairNetwork, path: Path) -> None:
    """Write the weights and the shape of the network, to track with or to train further."""
    weights = {name: tensor.cpu() for name, tensor in network.state_dict().items()}
    with atomic_path(path) as temporary:
        torch.save(
            {"format": FORMAT, "network": network.settings, "state_dict": weights}, temporary
        )


def load_network(path: Path) -> PairNetwork:
    try:
        network = PairNetwork(**read_checkpoint(path)["network"])
    except (KeyError, TypeError):
        raise InputError(f"{path} does not hold a pair network.") from None
    load_weights(network, path)
    return network


def export_network(network: PairNetwork, path: Path) -> None:
    """Write the ONNX file that a `Tracker` runs."""
    example = {"features": torch.zeros(3, FEATURES), "groups": torch.arange(6).view(3, 2)}
    export(network, example, ["logits"], path)
