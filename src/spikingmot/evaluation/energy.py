"""Count a network's operations while it tracks, and price them. docs/energy.md has the rules."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple, dataclass
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
import torch
from spikingjelly.activation_based import neuron as jelly_neurons
from spikingjelly.activation_based.op_counter import DispatchCounterMode, MACCounter, SynOpCounter
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from spikingmot.spiking.layers import IntegerSpike, SpikeLinear
from spikingmot.spiking.neurons import Activation, Neuron
from spikingmot.spiking.sparse import Suppress

MAC_PICOJOULES = 4.6  # both at 45 nm
SOP_PICOJOULES = 0.9

_ACTIVATIONS = (Activation, IntegerSpike, Suppress)


@dataclass
class Operations:
    """Totals over all counted calls. They can be added, to cost a tracker with two networks."""

    macs: int = 0
    sops: int = 0
    neuron_updates: int = 0
    spikes: int = 0
    replaced_macs: int = 0  # what the spike-driven layers would cost with real inputs
    zero_macs: int = 0  # those among `macs` whose input activation is zero
    activations: int = 0
    nonzero_activations: int = 0

    def __add__(self, other: "Operations") -> "Operations":
        return Operations(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def report(self, frames: int, extra_macs: int = 0) -> dict[str, float | None]:
        """Counts and millijoules a frame, and rates as shares.

        `extra_macs` is the total of any work outside the network, such as hand-made features.
        """
        frames, macs = max(frames, 1), self.macs + extra_macs
        additions = self.sops + self.neuron_updates

        def millijoules(macs: int, additions: int) -> float:
            return (MAC_PICOJOULES * macs + SOP_PICOJOULES * additions) * 1e-9 / frames

        return {
            "macs": macs / frames,
            "sops": self.sops / frames,
            "neuron_updates": self.neuron_updates / frames,
            "energy_mj": millijoules(macs, additions),
            "dense_energy_mj": millijoules(macs + self.replaced_macs, 0),
            "sparse_energy_mj": millijoules(macs - self.zero_macs, additions),
            "spike_rate": _share(self.spikes, self.neuron_updates),
            "activation_rate": _share(self.nonzero_activations, self.activations),
        }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def count_parameters(network: nn.Module) -> int:
    return sum(weight.numel() for weight in network.parameters())


@contextmanager
def count_operations(network: nn.Module) -> Iterator[Operations]:
    """Count every call of `network(...)` inside the block. It runs several times slower there."""
    total, forward = Operations(), network.forward
    calls: list[tuple[nn.Module, Tensor, Any]] = []

    def counted_forward(*args: Any, **kwargs: Any) -> Any:
        # Linear layers and activations are judged afterwards, by what went in and out of them.
        others = MACCounter(_MAC_RULES, [nn.Linear, *_ACTIVATIONS])
        with _unfused(), DispatchCounterMode([others]):
            result = forward(*args, **kwargs)
        total.macs += others.get_total()
        if feature_macs := getattr(network, "feature_macs", 0):  # for each row of its result
            total.macs += len(result) * feature_macs
        for layer, inputs, outputs in calls:
            if isinstance(layer, nn.Linear):
                _count_linear(total, layer, inputs)
            else:
                _count_activation(total, layer, outputs[0] if type(outputs) is tuple else outputs)
        calls.clear()
        return result

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], outputs: Any) -> None:
        calls.append((layer, inputs[0].detach(), outputs))

    with ExitStack() as undo:
        for layer in network.modules():
            if isinstance(layer, (nn.Linear, *_ACTIVATIONS)) and layer is not network:
                undo.enter_context(layer.register_forward_hook(record))
        undo.enter_context(mock.patch.object(network, "forward", counted_forward))
        yield total


def _count_linear(total: Operations, layer: nn.Linear, inputs: Tensor) -> None:
    dense = inputs.numel() * layer.out_features
    if isinstance(layer, SpikeLinear) and torch.equal(inputs, inputs.round().abs()):
        synapses = SynOpCounter()
        binary = _unroll(inputs, int(inputs.max()) if dense else 0).flatten(0, -2)
        # Every synapse of an input is used alike, so one output stands for all of them.
        weights = inputs.new_full((layer.in_features, 1), 0.5)
        with DispatchCounterMode([synapses]):
            binary @ weights
        total.sops += synapses.get_total() * layer.out_features
        total.replaced_macs += dense
    else:
        total.macs += dense
        total.zero_macs += dense - int(inputs.count_nonzero()) * layer.out_features


def _count_activation(total: Operations, layer: nn.Module, outputs: Tensor) -> None:
    total.activations += outputs.numel()
    total.nonzero_activations += int(outputs.count_nonzero())
    if isinstance(layer, Neuron | IntegerSpike) and outputs.numel():
        binary = [_unroll(outputs, layer.timesteps * layer.levels)]
        tally = SimpleNamespace(__syops__=np.zeros(4))
        _syops().LIF_syops_counter_hook(tally, binary, binary)
        _, updates, _, percent_firing = tally.__syops__
        total.neuron_updates += int(updates)
        total.spikes += round(updates * percent_firing / 100)


def _unroll(counts: Tensor, steps: int) -> Tensor:
    """A count of n becomes n ones among `steps` binary steps, along a new first axis."""
    thresholds = torch.arange(steps, device=counts.device).view(-1, *[1] * counts.ndim)
    return (counts > thresholds).float()


@cache
def _syops() -> ModuleType:
    """syops' counting rules. It imports neuron names that spikingjelly has since merged."""
    names = ("IFNode", "LIFNode", "ParametricLIFNode")
    aliases = {f"MultiStep{name}": getattr(jelly_neurons, name) for name in names}
    with mock.patch.multiple(jelly_neurons, create=True, **aliases):
        from syops import ops
    return ops


@contextmanager
def _unfused() -> Iterator[None]:
    """torch's fused attention and recurrent kernels would hide their products from the counter."""
    with ExitStack() as undo:
        undo.callback(
            torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled()
        )
        torch.backends.mha.set_fastpath_enabled(False)
        undo.enter_context(sdpa_kernel(SDPBackend.MATH))
        undo.enter_context(torch.backends.cudnn.flags(enabled=False))
        undo.enter_context(torch.backends.mkldnn.flags(enabled=False, allow_tf32=None))
        yield


_Rule = Callable[[tuple[Any, ...], dict[str, Any], Any], int]


def _product(left: int) -> _Rule:
    return lambda args, _, out: out.numel() * args[left].shape[-1]


def _elementwise(args: tuple[Any, ...], _: dict[str, Any], out: Tensor) -> int:
    return out.numel() if out.is_floating_point() else 0


# spikingjelly's own rules would take any input of zeros and ones for spikes, and skip gating.
_aten = torch.ops.aten
_MAC_RULES: dict[Any, _Rule] = {
    **dict.fromkeys([_aten.mm.default, _aten.bmm.default], _product(0)),
    **dict.fromkeys([_aten.addmm.default, _aten.baddbmm.default], _product(1)),
    **dict.fromkeys([_aten.mul.Tensor, _aten.mul_.Tensor, _aten.mul.Scalar], _elementwise),
    **dict.fromkeys([_aten.div.Tensor, _aten.div_.Tensor, _aten.addcmul.default], _elementwise),
    _aten.convolution.default: lambda args, _, out: out.numel() * args[1][0].numel(),
    _aten.native_layer_norm.default: lambda args, _, out: 3 * args[0].numel(),
}
