"""Soft-reset neurons (Eq. 10) whose membranes are passed in and out.

spikingjelly's modules hold one membrane for the whole batch, and clear it when the batch size
changes. Tracks start and end separately, so here the caller keeps the state, one row per track.
"""

import math

import torch
from spikingjelly.activation_based import functional, surrogate
from torch import Tensor, nn

from spikingmot.errors import InputError


class Activation(nn.Module):
    """A layer's non-linearity, with `state_size` numbers of state for each unit."""

    state_size = 0
    timesteps = 1  # the paper's T
    levels = 1  # the paper's D

    def forward(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Advance one frame. `current` is (n, units) and `state` is (n, state_size × units).

        Returns the output and the next state. A new track's state is zero.
        """
        raise NotImplementedError

    def penalty(self, output: Tensor) -> Tensor | float:
        """What this activation adds to the training loss."""
        return 0.0


class Neuron(Activation):
    """Charges, fires and resets `timesteps` times a frame, and outputs its number of spikes.

    With `levels` above 1, each step emits a whole number up to `levels`, as in SpikeYOLO.
    A new kind of neuron overrides `charge`, or `step` if it has more state than a membrane.
    """

    state_size = 1

    def __init__(self, threshold: float = 0.4, timesteps: int = 1, levels: int = 1) -> None:
        super().__init__()
        if not (threshold > 0 and all(isinstance(n, int) and n > 0 for n in (timesteps, levels))):
            raise InputError(
                "A neuron needs a positive threshold, and whole timesteps and levels from 1 up, "
                f"not {threshold}, {timesteps} and {levels}."
            )
        self.threshold, self.timesteps, self.levels = threshold, timesteps, levels
        self.surrogate = surrogate.ATan() if levels == 1 else surrogate.MultiLevelSpikeCount(levels)

    def forward(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        count, state = self.step(current, state)
        for _ in range(self.timesteps - 1):
            spikes, state = self.step(current, state)
            count = count + spikes
        return count, state

    def step(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        membrane = self.charge(current, state)
        spikes = self.fire(membrane / self.threshold)
        return spikes, functional.voltage_reset(membrane, spikes, self.threshold, None, True)

    def charge(self, current: Tensor, membrane: Tensor) -> Tensor:
        raise NotImplementedError

    def fire(self, thresholds: Tensor) -> Tensor:
        """The spikes of a membrane that is measured in thresholds."""
        if self.levels > 1:
            return self.surrogate(thresholds)
        # The same step function, without the cost of preparing a gradient.
        return (self.surrogate if thresholds.requires_grad else surrogate.heaviside)(thresholds - 1)


class IF(Neuron):
    """Integrate and fire: no leak."""

    def charge(self, current: Tensor, membrane: Tensor) -> Tensor:
        # Without a limit, a long track's membrane would drift until no input could move it.
        limit = self.threshold * self.levels
        return membrane.clamp(-limit, limit) + current


class LIF(Neuron):
    """Leaky integrate and fire: each step keeps the share `leak` of the membrane (λ in Eq. 10)."""

    def __init__(
        self, leak: float = 0.5, threshold: float = 0.4, timesteps: int = 1, levels: int = 1
    ) -> None:
        super().__init__(threshold, timesteps, levels)
        if not 0 < leak < 1:
            raise InputError(f"A neuron's leak must lie between 0 and 1, not {leak}.")
        self.leak = leak

    def charge(self, current: Tensor, membrane: Tensor) -> Tensor:
        return functional.lif_charge(current, membrane, 1 / (1 - self.leak), False, None)


class PLIF(LIF):
    """Parametric LIF (Fang et al. 2021): each layer learns its leak, starting from `leak`."""

    def __init__(
        self, leak: float = 0.5, threshold: float = 0.4, timesteps: int = 1, levels: int = 1
    ) -> None:
        super().__init__(leak, threshold, timesteps, levels)
        self.leak_logit = nn.Parameter(torch.tensor(math.log(leak / (1 - leak))))

    def charge(self, current: Tensor, membrane: Tensor) -> Tensor:
        return self.leak_logit.sigmoid() * membrane + current


class ALIF(LIF):
    """Adaptive LIF (Bellec et al. 2018): the threshold rises with a running mean of the spikes.

    Each step keeps the share `decay` of that mean. A neuron that always fires has its threshold
    multiplied by `1 + adaptation`.
    """

    state_size = 2

    def __init__(
        self,
        leak: float = 0.5,
        threshold: float = 0.4,
        timesteps: int = 1,
        levels: int = 1,
        adaptation: float = 1.6,
        decay: float = 0.9,
    ) -> None:
        super().__init__(leak, threshold, timesteps, levels)
        self.adaptation, self.decay = adaptation, decay

    def step(self, current: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        membrane, activity = state.chunk(2, dim=1)
        threshold = self.threshold * (1 + self.adaptation * activity)
        membrane = self.charge(current, membrane)
        spikes = self.fire(membrane / threshold)
        activity = self.decay * activity + (1 - self.decay) / self.levels * spikes
        return spikes, torch.cat([membrane - threshold * spikes.detach(), activity], dim=1)
