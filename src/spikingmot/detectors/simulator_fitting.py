"""Fitting the simulator's network by maximum likelihood. Only this part of it needs torch."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from spikingmot.arrays import Bools, Floats
from spikingmot.detectors.simulator_network import (
    COMPONENTS,
    LAST_SHARE,
    LOG_SCALE,
    LOG_SCALE_RANGE,
    NEIGHBOUR_GAIN,
    ErrorNetwork,
    affine,
)
from spikingmot.detectors.simulator_scene import FEATURES, LAST, MEMORY, NEAREST, SLOTS, VALUES

WIDTH = 96
BATCH = 512
LEARNING_RATE = 0.006
WEIGHT_DECAY = 0.05


def fit_network(
    features: Floats, filled: Bools, values: Floats, steps: int, rng: np.random.Generator
) -> ErrorNetwork:
    """The network under which the recorded outcomes are most likely."""
    feature_range = np.quantile(features, [0.0005, 0.9995], axis=0).astype(np.float32)
    value_range = np.stack([values.min(axis=0), values.max(axis=0)])
    inputs = np.arcsinh(np.clip(features, *feature_range))
    # Centred inputs train faster; the shift goes into the first bias afterwards.
    centre = inputs.mean(axis=0)
    columns = [torch.from_numpy(column) for column in (inputs - centre, features, filled, values)]

    parameters = [torch.tensor(weights, requires_grad=True) for weights in _initial_weights(rng)]
    optimizer = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    with torch.enable_grad():
        for _ in range(steps):
            rows = torch.from_numpy(rng.integers(len(features), size=BATCH))
            optimizer.zero_grad()
            _surprise(parameters, *(column[rows] for column in columns)).backward()
            torch.nn.utils.clip_grad_norm_(parameters, 2.0, foreach=True)
            optimizer.step()
            schedule.step()

    first, second, choices, *heads = (weights.detach().numpy() for weights in parameters)
    first[-1] -= centre @ first[:-1]
    components = np.reshape(heads, (SLOTS, WIDTH + 1, 4 * VALUES, COMPONENTS)).transpose(0, 3, 1, 2)
    return ErrorNetwork(feature_range, value_range, first, second, choices, components.copy())


def _initial_weights(rng: np.random.Generator) -> list[Floats]:
    def layer(inputs: int, outputs: int, gain: float) -> Floats:
        return rng.normal(0, gain / inputs**0.5, (inputs + 1, outputs)).astype(np.float32)

    heads = [layer(WIDTH, 4 * VALUES * COMPONENTS, 0.05) for _ in range(SLOTS)]
    for head in heads:
        bias = head[-1].reshape(4, VALUES, COMPONENTS)
        bias[LAST_SHARE] = np.linspace(0.9, 0.3, COMPONENTS)
        bias[LOG_SCALE] = np.linspace(-2.5, -0.5, COMPONENTS)
    choices = layer(WIDTH, SLOTS * (1 + COMPONENTS), 0.1)
    return [layer(FEATURES, WIDTH, 1.0), layer(WIDTH, WIDTH, 1.0), choices, *heads]


def _surprise(
    parameters: list[Tensor], inputs: Tensor, features: Tensor, filled: Tensor, values: Tensor
) -> Tensor:
    """The negative log-likelihood per true box."""
    first, second, choices, *heads = parameters
    hidden = affine(affine(inputs, first).relu(), second).relu()
    logits = affine(hidden, choices).view(-1, SLOTS, 1 + COMPONENTS)
    # Misses are rare and matter most to a tracker, so they outweigh the five values.
    loss = VALUES * functional.binary_cross_entropy_with_logits(
        logits[..., 0], filled.float(), reduction="sum"
    )
    for slot, head in enumerate(heads):
        rows = filled[:, slot].nonzero()[:, 0]
        # Boxes go along the last axis, where torch's element-wise loops are fast.
        outputs = torch.addmm(head[-1:].T, head[:-1].T, hidden.index_select(0, rows).T)
        offset, last_share, neighbour_share, log_scale = outputs.view(4, VALUES, COMPONENTS, -1)
        last, neighbour, target = (
            columns[rows, :VALUES].T.contiguous()[:, None]
            for columns in (
                features[:, slot * MEMORY + LAST :],
                features[:, NEAREST:],
                values[:, slot],
            )
        )
        mean = offset + last_share * last + neighbour_share * (neighbour * NEIGHBOUR_GAIN)
        log_scale = log_scale.clamp(*LOG_SCALE_RANGE)
        distance = ((target - mean) * (-log_scale).exp()).abs()
        log_density = -(distance + 2 * (1 + (-distance.clamp(max=20)).exp()).log() + log_scale)
        weights = logits[:, slot, 1:].index_select(0, rows).T.log_softmax(0)
        loss = loss - (weights + log_density.sum(0)).logsumexp(0).sum()
    return loss / len(inputs)
