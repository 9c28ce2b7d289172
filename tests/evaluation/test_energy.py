import pytest
import torch
from torch import nn

from spikingmot.evaluation.energy import Operations, count_operations
from spikingmot.predictors.spikingmot import SpikingMOT
from spikingmot.spiking.layers import IntegerSpike, SpikeLinear
from spikingmot.spiking.neurons import LIF


def tiny(activation):
    """Passes two inputs, and their sum, through `activation` to five outputs."""
    first = nn.Linear(2, 3, bias=False)
    first.weight.data = torch.tensor([[1.0, 0], [0, 1], [1, 1]])
    return nn.Sequential(first, activation, SpikeLinear(3, 5))


def count(network, *inputs):
    with torch.no_grad(), count_operations(network.eval()) as operations:
        network(*inputs)
    return operations


INPUTS = torch.tensor([[2.2, -1.0], [0.0, 0.9]])


def test_a_spiking_network_by_hand():
    # The spikes are [2, 0, 1] and [0, 1, 1]: five in all, from six neurons of four steps.
    operations = count(tiny(IntegerSpike(4)), INPUTS)
    assert operations.report(frames=2) == pytest.approx(
        {
            "macs": 6,
            "sops": 5 * 5 / 2,
            "neuron_updates": 12,
            "energy_mj": (4.6 * 12 + 0.9 * (25 + 24)) / 2e9,
            "dense_energy_mj": 4.6 * (12 + 30) / 2e9,
            "sparse_energy_mj": (4.6 * 9 + 0.9 * (25 + 24)) / 2e9,
            "spike_rate": 5 / 24,
            "activation_rate": 4 / 6,
        },
        rel=1e-6,
        abs=0,
    )


def test_real_inputs_cost_multiplications_even_in_a_spike_layer():
    operations = count(tiny(nn.ReLU()), INPUTS)
    assert (operations.macs, operations.sops, operations.zero_macs) == (42, 0, 3 + 2 * 5)
    assert operations.report(1)["spike_rate"] is None


def test_zeros_and_ones_that_are_not_spikes_cost_multiplications():
    assert count(nn.Sequential(nn.Linear(2, 3)), torch.eye(2)).macs == 12
    assert count(nn.Linear(2, 3), torch.eye(2)).macs == 12
    assert count(nn.Conv1d(2, 2, 3, groups=2), torch.ones(1, 2, 5)).macs == 2 * 3 * 3


def test_fused_kernels_do_not_hide_their_products():
    tokens = torch.randn(1, 5, 4)
    products = 5 * 4 * 3 * (4 + 3)
    assert products <= count(nn.LSTM(4, 3, batch_first=True), tokens).macs <= products + 5 * 3 * 3
    layer = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True)
    products = 5 * (4 * 4 * 4 + 2 * 4 * 8) + 2 * 5 * 5 * 4
    assert products <= count(layer, tokens).macs <= products + 8 * 5 * 4


def test_spikingmot_by_hand():
    network = SpikingMOT(LIF(timesteps=4), width=3, depth=1, basis_width=2, history=2, bases=1)
    network.embed.weight.data.zero_()
    network.embed.bias.data = torch.tensor([0.3, 1.0, -1.0])  # 2, 4 and 0 spikes
    operations = count(network, torch.zeros(1, 1, 4), None, None, torch.zeros(1, 3))
    assert (operations.spikes, operations.neuron_updates, operations.sops) == (6, 12, 6 * 8)
    # Scaling in, the first layer, the mean over T, the basis, and scaling out.
    assert operations.macs == 4 + 4 * 3 + 8 + 4 * 2 + 4


def test_networks_are_counted_apart_and_only_inside_the_block():
    first, second = tiny(IntegerSpike(4)), tiny(nn.ReLU())
    with torch.no_grad(), count_operations(first) as one, count_operations(second) as two:
        first(INPUTS), first(INPUTS[:0]), second(INPUTS)
    first(INPUTS)
    assert (one.macs, two.macs, (one + two + Operations(macs=6)).macs) == (12, 42, 60)
