"""Sparsity without spikes: the activations of the paper's Table 3a and Figure 1."""

import torch
from torch import Tensor, nn

from spikingmot.errors import InputError
from spikingmot.spiking.neurons import Activation


def _checked(rate: float) -> float:
    if not 0 < rate <= 1:
        raise InputError(f"An activation rate is a share above 0 and at most 1, not {rate}.")
    return rate


class Suppress(nn.Module):
    """Zeroes all but the share `rate` of the last axis, keeping the largest magnitudes."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = _checked(rate)

    def forward(self, values: Tensor) -> Tensor:
        if self.rate == 1:
            return values
        magnitudes = values.detach().abs()
        kept = magnitudes.topk(max(round(self.rate * values.shape[-1]), 1), sorted=False).values
        return values.where(magnitudes >= kept.amin(-1, keepdim=True), 0)


class ReLU(Activation):
    """The dense network's activation."""

    def forward(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return current.relu(), state


class TopK(Activation):
    """A ReLU of which only the largest outputs, the share `rate` of the layer, pass."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.suppress = Suppress(rate)

    def forward(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.suppress(current.relu()), state


class L1(ReLU):
    """A ReLU with an L1 penalty, which acts while more than the share `rate` of units is active."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = _checked(rate)

    def penalty(self, output: Tensor) -> Tensor:
        excess = (output > 0).float().mean() / self.rate - 1
        return 0.1 * excess.relu() * output.mean()


class Dropout(Activation):
    """A ReLU behind a mask that ignores the input, set to leave the share `rate` of units active.

    The mask also applies while tracking, or nothing would be sparse there. So that tracking is
    repeatable, it comes from a phase that each unit advances by its own irrational step.
    """

    state_size = 1
    active: Tensor  # running share of positive inputs

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = _checked(rate)
        self.register_buffer("active", torch.tensor(0.5))

    def forward(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:
            self.active = self.active.lerp((current > 0).float().mean(), 0.02)
        # Square roots of successive numbers are rarely related, so units switch independently.
        phase = state + (torch.arange(current.shape[1], device=current.device) + 0.5).sqrt()
        phase = phase - phase.floor()
        kept = (self.rate / self.active).clamp(max=1)
        return current.relu() * (phase < kept) / kept, phase
