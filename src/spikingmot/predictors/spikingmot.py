"""SpikingMOT's motion predictor. Equation numbers are the paper's; see docs/method.md."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn

from spikingmot.errors import InputError
from spikingmot.predictors.losses import giou_loss
from spikingmot.predictors.network import Frame, MotionNetwork, Outputs, decode, encode, smooth_l1
from spikingmot.spiking.layers import SpikeLinear
from spikingmot.spiking.neurons import Activation

EPSILON = 1e-6

Fire = Callable[[str, Tensor], Tensor]


def spike_regulariser(now: Tensor, after: Tensor, timesteps: int) -> Tensor:
    """Eq. 4, from the gate's (n, K) spike counts in two frames."""
    return (now.mean() + after.mean()) / (2 * timesteps)


def diversity_regulariser(bases: Tensor) -> Tensor:
    """Eq. 5: the mean squared cosine between different rows of `bases`."""
    count, norms = len(bases), bases.norm(dim=1)
    squares = (bases @ bases.T / (norms[:, None] * norms + EPSILON)).square()
    return (squares.sum() - squares.trace()) / (count * (count - 1))


def effective_gate(spike_counts: Tensor, posterior: Tensor, levels: int) -> Tensor:
    """Eq. 11. Where no basis fires, the most probable one is let through."""
    gate = (spike_counts / levels).clamp(max=1)
    silent = gate.sum(1, keepdim=True) == 0
    bases = torch.arange(gate.shape[1], device=gate.device)
    return gate + (silent & (posterior.argmax(1, keepdim=True) == bases))


def reconstruct(posterior: Tensor, gate: Tensor, candidates: Tensor) -> Tensor:
    """Eq. 12: the mean of the (n, K, 4) candidate steps, weighted by the gated posterior."""
    weights = posterior * gate
    weights = weights / weights.sum(1, keepdim=True)
    return (weights[:, :, None] * candidates).sum(1)


def calibrate(posterior: Tensor, correction: Tensor) -> Tensor:
    """The logarithm of Eq. 15's calibrated posterior."""
    return ((posterior + EPSILON).log() + correction).log_softmax(1)


class SpikingMOT(MotionNetwork):
    """A spiking encoder, K spike-gated motion bases, and calibration by the last error.

    A frame's error is known only after association, so each call first finishes the previous
    frame (Eq. 14 and 15) and then predicts the next (Eq. 16). `memory` carries what that needs,
    and every membrane.

    Args:
        neuron: Each layer gets a copy of it.
        history: H, the number of past boxes, which give H − 1 displacements.
        bases: K. With one basis there is nothing to gate or calibrate.
        prior_weight: How much of the log posterior is carried into the next frame's logits.
        next_weight, spike_weight, diversity_weight: α, β and μ of Eq. 3.
    """

    def __init__(
        self,
        neuron: Activation,
        width: int = 128,
        depth: int = 2,
        basis_width: int = 16,
        calibration_width: int = 32,
        history: int = 5,
        bases: int = 8,
        calibration: bool = True,
        prior_weight: float = 0.5,
        next_weight: float = 1.0,
        spike_weight: float = 1e-3,
        diversity_weight: float = 1e-2,
    ) -> None:
        if min(width, depth, basis_width, calibration_width, bases) < 1:
            raise InputError("SpikingMOT's widths, depth and number of bases start at 1.")
        units = {f"layer{index}": width for index in range(depth)}
        carried = {}
        if bases > 1:
            units["gate"] = carried["last_posterior"] = bases
            if calibration:
                units["calibration"] = calibration_width
                carried |= {"last_hidden": width, "last_gate": bases}
        carried |= {name: count * neuron.state_size for name, count in units.items()}
        super().__init__(history - 1, sum(carried.values()))
        self.carried = carried
        self.prior_weight, self.next_weight = prior_weight, next_weight
        self.spike_weight, self.diversity_weight = spike_weight, diversity_weight

        self.neurons = nn.ModuleDict({name: copy.deepcopy(neuron) for name in units})
        self.timesteps, self.levels = neuron.timesteps, neuron.levels
        self.embed = nn.Linear(4 * (history - 1), width)
        self.layers = nn.ModuleList(SpikeLinear(width, width) for _ in range(depth - 1))
        self.bases = nn.Parameter(nn.functional.normalize(torch.randn(bases, basis_width)))
        self.project = SpikeLinear(width, 4 * basis_width)
        if "gate" in units:
            self.query = SpikeLinear(width, basis_width)
        if "calibration" in units:
            self.calibration_state = SpikeLinear(width, calibration_width, bias=False)
            self.calibration_error = nn.Linear(4 + 2 * bases, calibration_width)
            self.correction = SpikeLinear(calibration_width, bases)

    def forward(
        self,
        steps: Tensor,
        error: Tensor | None = None,
        matched: Tensor | None = None,
        memory: Tensor | None = None,
    ) -> Outputs:
        memory = steps[:, 0, :0] if memory is None else memory
        carried = dict(zip(self.carried, memory.split([*self.carried.values()], 1), strict=True))
        outputs = {"penalty": steps.new_zeros(())}

        def fire(name: str, current: Tensor) -> Tensor:
            neuron = self.neurons[name]
            assert isinstance(neuron, Activation)
            spikes, carried[name] = neuron(current, carried[name])
            outputs["penalty"] = outputs["penalty"] + neuron.penalty(spikes)
            return spikes

        hidden = self._encode(steps, fire)
        # Eq. 9: the state gives a linear map, which turns each basis into a candidate step.
        maps = self._mean_current(self.project, hidden).unflatten(1, (4, -1))
        candidates = decode(maps @ self.bases.T).transpose(1, 2)
        if "gate" in self.neurons:
            correction = self._correction(carried, error, matched, fire)
            log_prior = calibrate(carried["last_posterior"], correction)
            logits = self._mean_current(self.query, hidden) @ self.bases.T
            posterior = (logits + self.prior_weight * log_prior).softmax(1)
            outputs["gate_spikes"] = fire("gate", posterior)
            gate = effective_gate(outputs["gate_spikes"], posterior, self.levels)
            outputs["step"] = reconstruct(posterior, gate, candidates)
            carried |= {"last_posterior": posterior, "last_hidden": hidden, "last_gate": gate}
        else:
            outputs["step"] = candidates[:, 0]
        outputs["next_memory"] = torch.cat([carried[name] for name in self.carried], dim=1)
        return outputs

    def _encode(self, steps: Tensor, fire: Fire) -> Tensor:
        """Eq. 7. Shortcuts join currents, not spikes, so that every later layer gets spikes."""
        current = self.embed(encode(steps).flatten(1))
        spikes = fire("layer0", current)
        for index, layer in enumerate(self.layers, start=1):
            current = current + self._mean_current(layer, spikes)
            spikes = fire(f"layer{index}", current)
        return spikes

    def _correction(
        self, carried: Outputs, error: Tensor | None, matched: Tensor | None, fire: Fire
    ) -> Tensor:
        """Eq. 14 for the previous frame, and zero for the tracks that it left unmatched."""
        if "calibration" not in self.neurons or error is None or matched is None:
            return torch.zeros_like(carried["last_posterior"])
        evidence = torch.cat([encode(error), carried["last_posterior"], carried["last_gate"]], 1)
        current = self._mean_current(self.calibration_state, carried["last_hidden"])
        spikes = fire("calibration", current + self.calibration_error(evidence))
        return matched * self._mean_current(self.correction, spikes)

    def _mean_current(self, layer: nn.Module, spike_counts: Tensor) -> Tensor:
        """The layer's output for one of the frame's T steps, on average."""
        total = layer(spike_counts)
        return total if self.timesteps == 1 else total / self.timesteps

    def loss(self, now: Frame, after: Frame) -> Tensor:
        """Eq. 3."""
        loss = self.frame_loss(now) + self.next_weight * self.frame_loss(after)
        if "gate" not in self.neurons:
            return loss
        spikes = now.outputs["gate_spikes"], after.outputs["gate_spikes"]
        loss = loss + self.spike_weight * spike_regulariser(*spikes, self.timesteps)
        return loss + self.diversity_weight * diversity_regulariser(self.bases)

    def frame_loss(self, frame: Frame) -> Tensor:
        step, target = frame.outputs["step"], frame.target
        return smooth_l1(step, target) + giou_loss(step, target) + frame.outputs["penalty"]
