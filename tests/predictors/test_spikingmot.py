"""The paper's equations, against numbers worked by hand. Eq. 10 is in tests/spiking."""

import math

import numpy as np
import pytest
import torch

from spikingmot.predictors.losses import ciou_loss, giou_loss
from spikingmot.predictors.network import Frame
from spikingmot.predictors.spikingmot import (
    SpikingMOT,
    calibrate,
    diversity_regulariser,
    effective_gate,
    reconstruct,
    spike_regulariser,
)
from spikingmot.spiking.neurons import LIF

T = torch.tensor


def test_eq_4_is_the_share_of_gate_steps_that_spike():
    now, after = T([[4.0, 0.0], [1.0, 1.0]]), T([[0.0, 0.0], [2.0, 0.0]])
    assert spike_regulariser(now, after, timesteps=4) == 8 / (2 * 2 * 2 * 4)


def test_eq_5_is_the_mean_squared_cosine():
    bases = T([[2.0, 0.0], [0.0, 1.0], [3.0, 4.0]])
    expected = 2 * (0 + 0.6**2 + 0.8**2) / (3 * 2)
    assert diversity_regulariser(bases).item() == pytest.approx(expected, abs=1e-5)


def test_eq_6_and_13_reach_the_network():
    network = SpikingMOT(LIF(), width=4, bases=1)
    with torch.no_grad():  # always predict half a width to the right
        network.project.weight.zero_()
        network.project.bias.zero_()[:16] = math.asinh(20 * 0.5) * network.bases[0]
    predictor = network.predictor()
    state = predictor.start(np.array([[0.0, 0, 10, 20]]))
    assert predictor.predict(state)[0] == pytest.approx([5, 0, 15, 20], abs=1e-4)
    predictor.correct(state, np.array([0]), np.array([[2.0, 10, 22, 20]]))
    sizes = [math.log(2), math.log(0.5)]
    assert state["steps"][0, -1] == pytest.approx([0.7, 0.25, *sizes])
    assert not state["steps"][0, :-1].any()
    assert state["error"][0] == pytest.approx([0.2, 0.25, *sizes], abs=1e-5)


def test_eq_11_bounds_the_gate_and_never_leaves_it_shut():
    counts, posterior = T([[6.0, 1.0, 0.0], [0.0, 0.0, 0.0]]), T([[0.5, 0.3, 0.2], [0.3, 0.4, 0.3]])
    assert effective_gate(counts, posterior, levels=4).tolist() == [[1, 0.25, 0], [0, 1, 0]]


def test_eq_12_weighs_the_gated_candidates():
    candidates = T([[[1.0, 0, 0, 0], [0, 1, 0, 0], [9, 9, 9, 9]]])
    step = reconstruct(T([[0.3, 0.4, 0.3]]), T([[1.0, 0.25, 0.0]]), candidates)
    assert step[0].tolist() == pytest.approx([0.75, 0.25, 0, 0])


def test_eq_15_reweighs_the_posterior():
    calibrated = calibrate(T([[0.25, 0.75]]), T([[math.log(6), 0]])).exp()
    assert calibrated[0].tolist() == pytest.approx([2 / 3, 1 / 3], abs=1e-5)
    assert calibrate(torch.zeros(1, 4), torch.zeros(1, 4)).exp().tolist() == [[0.25] * 4]


@pytest.mark.parametrize(
    ("error", "matched", "expected"),
    [(0.1, 1.0, [0.75, 0.25]), (-0.1, 1.0, [0.5, 0.5]), (0.1, 0.0, [0.5, 0.5])],
)
def test_eq_14_and_16_carry_the_error_into_the_next_posterior(error, matched, expected):
    # One calibration neuron fires on an error to the right, and multiplies basis 0's odds by 9.
    # The prior enters with weight 0.5, so the next odds are 3 to 1.
    network = SpikingMOT(LIF(), width=4, calibration_width=1, bases=2)
    with torch.no_grad():
        for weight in network.parameters():
            weight.zero_()
        network.calibration_error.weight[0, 0] = 1
        network.correction.weight[0, 0] = math.log(9)
    inputs = {name: torch.zeros(1, *shape) for name, shape in network.row_shapes.items()}
    inputs |= {"error": T([[error, 0, 0, 0]]), "matched": T([[matched]])}
    assert network(**inputs)["next_memory"][0, :2].tolist() == pytest.approx(expected)


def test_eq_3_adds_its_four_terms():
    network = SpikingMOT(LIF(), width=4, bases=2, next_weight=0.5)
    with torch.no_grad():
        network.bases.fill_(1)  # parallel, so Eq. 5 gives 1
    outputs = {"step": torch.zeros(1, 4), "gate_spikes": T([[1.0, 0.0]]), "penalty": T(0.0)}
    exact, shifted = Frame(outputs, torch.zeros(1, 4)), Frame(outputs, T([[0.5, 0, 0, 0]]))
    box_loss = (math.asinh(10) - 0.05) / 4 + (1 - 1 / 3)
    expected = 0.5 * box_loss + 1e-3 * 0.5 + 1e-2 * 1
    assert network.loss(exact, shifted).item() == pytest.approx(expected, abs=1e-5)


def test_box_losses_by_hand():
    unit, apart, wide = torch.zeros(1, 4), T([[2.0, 0, 0, 0]]), T([[0, 0, math.log(2), 0]])
    assert giou_loss(unit, apart).item() == pytest.approx(1 + 1 / 3)
    assert giou_loss(unit, wide).item() == pytest.approx(0.5)
    assert ciou_loss(unit, apart).item() == pytest.approx(1 + 4 / (9 + 1))
    aspect = 4 / math.pi**2 * (math.atan(2) - math.atan(1)) ** 2
    assert ciou_loss(unit, wide).item() == pytest.approx(0.5 + aspect**2 / (0.5 + aspect))
