import pytest
import torch

from spikingmot.errors import InputError
from spikingmot.spiking.layers import IntegerSpike
from spikingmot.spiking.neurons import ALIF, IF, LIF, PLIF
from spikingmot.spiking.sparse import L1, Dropout, Suppress, TopK


def drive(neuron, currents):
    """The spikes and membranes of one neuron, frame by frame."""
    state, spikes, membranes = torch.zeros(1, neuron.state_size), [], []
    for current in currents:
        output, state = neuron(torch.tensor([[current]]), state)
        spikes.append(output.item())
        membranes.append(state[0, 0].item())
    return spikes, membranes


@pytest.mark.parametrize(
    ("neuron", "currents", "spikes", "membranes"),
    [
        # Eq. 10: 0.3; 0.15 + 0.3 = 0.45 fires; 0.025 + 0.1; 0.0625 + 1 fires.
        (LIF(), [0.3, 0.3, 0.1, 1.0], [0, 1, 0, 1], [0.3, 0.05, 0.125, 0.6625]),
        (PLIF(), [0.3, 0.3, 0.1, 1.0], [0, 1, 0, 1], [0.3, 0.05, 0.125, 0.6625]),
        (LIF(leak=0.25), [0.2, 0.2], [0, 0], [0.2, 0.25]),
        (IF(), [0.15, 0.15, 0.15], [0, 0, 1], [0.15, 0.3, 0.05]),
        (IF(), [-9.0, 0.9], [0, 1], [-9.0, 0.1]),  # carried over as -0.4
        # After one spike the threshold is 0.4 × (1 + 1.6 × 0.1) = 0.464, which 0.45 misses.
        (ALIF(), [0.5, 0.4], [1, 0], [0.1, 0.45]),
        # Four steps of 0.3: 0.3, 0.45 fires, 0.325, 0.4625 fires.
        (LIF(timesteps=4), [0.3], [2], [0.0625]),
        # 1.1 is 2.75 thresholds, and 9 is clipped to 4.
        (LIF(levels=4), [1.1, 9.0], [3, 4], [-0.1, 7.35]),
    ],
)
def test_neurons_follow_hand_worked_steps(neuron, currents, spikes, membranes):
    assert drive(neuron, currents) == (spikes, pytest.approx(membranes, abs=1e-6))


def test_a_spike_has_the_arctangent_surrogate_gradient():
    current = torch.tensor([[0.4, 0.8]], requires_grad=True)
    LIF()(current, torch.zeros(1, 2))[0].sum().backward()
    assert current.grad[0].tolist() == pytest.approx([1 / 0.4, 1 / 0.4 / (1 + torch.pi**2)])


def test_integer_spikes_pass_the_gradient_inside_their_range():
    current = torch.tensor([-1.0, 0.6, 2.2, 5.0], requires_grad=True)
    spikes = IntegerSpike(4)(current)
    spikes.sum().backward()
    assert spikes.tolist() == [0, 1, 2, 4]
    assert current.grad.tolist() == [0, 1, 1, 0]
    with torch.no_grad():
        assert IntegerSpike(4)(current).tolist() == [0, 1, 2, 4]


def test_suppression_keeps_the_largest():
    values = torch.tensor([[1.0, -4.0, 3.0, 2.0]])
    assert Suppress(0.5)(values).tolist() == [[0, -4, 3, 0]]
    assert TopK(0.5)(values, values[:, :0])[0].tolist() == [[0, 0, 3, 2]]


def test_dropout_holds_its_rate_while_tracking_with_a_mask_that_ignores_the_input():
    dropout, state, masks = Dropout(0.2).eval(), torch.zeros(2, 128), []
    for _ in range(100):
        output, state = dropout(torch.tensor([[1.0], [50.0]]).expand(2, 128), state)
        masks.append(output > 0)
    masks = torch.stack(masks).float()
    assert torch.equal(masks[:, 0], masks[:, 1])
    assert masks.mean() == pytest.approx(0.2 / 0.5, abs=0.02)  # it expects half to be positive
    assert 0 < masks.mean(0).min() <= masks.mean(0).max() < 1


def test_the_l1_penalty_acts_only_above_its_rate():
    output = torch.tensor([3.0, 1.0, 0.0, 0.0])
    assert L1(0.25).penalty(output) == pytest.approx(0.1)
    assert L1(0.75).penalty(output) == 0


@pytest.mark.parametrize(
    "build",
    [lambda: LIF(leak=1), lambda: IF(timesteps=0), lambda: IF(levels=1.5), lambda: TopK(20)],
)
def test_impossible_settings_are_refused(build):
    with pytest.raises(InputError):
        build()
