"""Stateless building blocks of spike-driven networks."""

import torch
from torch import Tensor, nn


class SpikeLinear(nn.Linear):
    """A linear layer that is meant to receive spikes, and so needs additions only.

    The energy counter checks the claim on every call: an input that is not made of whole,
    non-negative numbers is charged as multiply-accumulates.
    """


class IntegerSpike(nn.Module):
    """SpikeYOLO's integer neuron at T = 1: `round(clip(x, 0, levels))`, with no membrane.

    The gradient passes straight through between 0 and `levels`.
    """

    timesteps = 1

    def __init__(self, levels: int = 4) -> None:
        super().__init__()
        self.levels = levels

    def forward(self, current: Tensor) -> Tensor:
        spikes = nn.functional.hardtanh(current, 0.0, float(self.levels))
        if not torch.is_grad_enabled():
            return spikes.round()
        spikes.detach().round_()  # hidden from autograd, which keeps the gradient of the clip
        return spikes
