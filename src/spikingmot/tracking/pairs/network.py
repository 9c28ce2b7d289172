"""The network that scores pairs. Importing it loads torch; a `Tracker` runs its ONNX export."""

import torch
from torch import Tensor, nn

from spikingmot.errors import InputError
from spikingmot.spiking.layers import IntegerSpike, SpikeLinear
from spikingmot.tracking.pairs.features import FEATURE_MACS, FEATURES

MAX_LOGIT = 30.0  # keeps sums of odds finite


class PairNetwork(nn.Module):
    """A real-valued first layer, then spike-driven ones that add to one membrane per pair.

    In each round a pair hears the other pairs of its track and of its detection, each weighted by
    its current logit.

    Args:
        levels: The most spikes that a neuron emits in a frame. None gives the dense twin.
    """

    feature_macs = FEATURE_MACS

    def __init__(self, width: int = 64, rounds: int = 2, levels: int | None = 4) -> None:
        super().__init__()
        if width < 2 or width % 2:
            raise InputError(f"The pair network's width must be even and positive, not {width}.")
        self.settings = {"width": width, "rounds": rounds, "levels": levels}
        self.fire = IntegerSpike(levels) if levels else nn.ReLU()
        self.encoder = nn.Linear(FEATURES, width)
        self.mixer = SpikeLinear(width, width)
        self.rounds = nn.ModuleList(Rivalry(width) for _ in range(rounds))
        self.refiners = nn.ModuleList(SpikeLinear(width, width) for _ in range(rounds))
        self.head = SpikeLinear(width, 2)
        with torch.no_grad():  # start where rounding to whole spikes loses little
            self.encoder.weight.mul_(2)
            self.encoder.bias.add_(0.5)
            self.mixer.bias.add_(0.5)

    def forward(self, features: Tensor, groups: Tensor) -> Tensor:
        """(pairs, 2) logits, from (pairs, FEATURES) features and `rival_groups`."""
        return self.deliberate(features, groups)[0]

    def deliberate(self, features: Tensor, groups: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The logits, and the (pairs, 1) logit that each round started from."""
        groups = groups.flatten()
        membrane = self.mixer(self.fire(self.encoder(features)))
        opinions = []
        for rivalry, refiner in zip(self.rounds, self.refiners, strict=True):
            heard, opinion = rivalry(self.fire(membrane), groups)
            membrane = membrane + heard
            membrane = membrane + refiner(self.fire(membrane))
            opinions.append(opinion)
        return self.head(self.fire(membrane)).float(), opinions


class Rivalry(nn.Module):
    """Gives each pair the messages of its rivals, weighted by a softmax that includes "none"."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.opinion = SpikeLinear(width, 1)
        self.message = SpikeLinear(width, width)  # half to its track's rivals, half to the others
        self.width = width

    def forward(self, spikes: Tensor, groups: Tensor) -> tuple[Tensor, Tensor]:
        logit = self.opinion(spikes).float()
        odds = logit.clamp(max=MAX_LOGIT).exp()
        odds = torch.cat([odds, odds], dim=1).view(-1, 1)
        shares = odds / (1 + group_sums(odds, groups).index_select(0, groups))
        messages = self.message(spikes).view(-1, self.width // 2)
        said = shares.to(messages.dtype) * messages
        heard = group_sums(said, groups).index_select(0, groups) - said
        return heard.view(-1, self.width), logit


def group_sums(values: Tensor, groups: Tensor) -> Tensor:
    """Row g is the sum of the rows of `values` whose group is g."""
    return torch.zeros_like(values).index_add_(0, groups, values)
