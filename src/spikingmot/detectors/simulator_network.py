"""The simulator's network: from a true box's features to a random outcome for its two slots.

For each slot it gives the logit of being filled, and a mixture of logistic distributions over the
values. A component's mean is an offset plus learned shares of the slot's last values and of the
nearest neighbour's edges, which is how errors persist and how boxes merge.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spikingmot.arrays import Bools, Floats, kernel
from spikingmot.detectors.simulator_scene import FILLED, LAST, MEMORY, NEAREST, OWN, SLOTS, VALUES

COMPONENTS = 6
OFFSET, LAST_SHARE, NEIGHBOUR_SHARE, LOG_SCALE = range(4)
NEIGHBOUR_GAIN = 0.1  # neighbours' edges are ten times as far as typical errors
LOG_SCALE_RANGE = (-4.5, 1.5)


@dataclass(frozen=True, eq=False)
class ErrorNetwork:
    """Two hidden layers and three heads. Each matrix has its bias as a last row."""

    feature_range: Floats  # (2, FEATURES): the network is not trusted beyond what it was fitted on
    value_range: Floats  # (2, SLOTS, VALUES)
    first: Floats
    second: Floats
    choices: Floats  # to (SLOTS, 1 + COMPONENTS): the slot's logit, then each component's
    components: Floats  # (SLOTS, COMPONENTS, hidden + 1, 4 * VALUES)

    def sample(
        self, features: Floats, severity: Floats, rng: np.random.Generator
    ) -> tuple[Bools, Floats]:
        """Draw (n, SLOTS) flags and (n, SLOTS, VALUES) values.

        `severity` multiplies the odds that a run of misses or of extra boxes begins.
        """
        inputs = np.arcsinh(np.clip(features, *self.feature_range))
        hidden = np.maximum(affine(np.maximum(affine(inputs, self.first), 0), self.second), 0)
        logits = affine(hidden, self.choices).reshape(len(features), SLOTS, -1)
        odds = np.exp(np.clip(logits, -40, 40))
        uniform = rng.random((len(features), SLOTS, 2 + VALUES), np.float32).clip(1e-6)
        noise = np.log(uniform / (1 - uniform))
        filled, values = _draw(features, hidden, odds, self.components, severity, uniform, noise)
        return filled, np.clip(values, *self.value_range)


def affine(inputs: Any, weights: Any) -> Any:
    """One layer, on NumPy arrays or on torch tensors."""
    return inputs @ weights[:-1] + weights[-1]


@kernel
def _draw(
    features: Floats,
    hidden: Floats,
    odds: Floats,
    components: Floats,
    severity: Floats,
    uniform: Floats,
    noise: Floats,
) -> tuple[Bools, Floats]:
    filled = np.empty((len(features), SLOTS), np.bool_)
    values = np.zeros((len(features), SLOTS, VALUES), np.float32)
    drawn = np.empty(4 * VALUES, np.float32)
    active = np.empty(hidden.shape[1], np.int64)
    for n in range(len(features)):
        count = 0
        for unit in range(hidden.shape[1]):
            active[count] = unit
            count += hidden[n, unit] > 0
        for slot in range(SLOTS):
            full, empty = odds[n, slot, 0] * 1.0, 1.0
            was_filled = features[n, slot * MEMORY + FILLED] > 0
            if slot == OWN and (was_filled or severity[n] == 0):
                empty *= severity[n]
            elif slot != OWN and not was_filled:
                full *= severity[n]
            filled[n, slot] = uniform[n, slot, VALUES] * (full + empty) < full
            if not filled[n, slot]:
                continue

            total = 0.0
            for component in range(COMPONENTS):
                total += odds[n, slot, 1 + component]
            chosen, rest = 0, uniform[n, slot, VALUES + 1] * total - odds[n, slot, 1]
            while rest > 0 and chosen < COMPONENTS - 1:
                chosen += 1
                rest -= odds[n, slot, 1 + chosen]

            # Only the chosen component is worked out, from the units that are not zero.
            for output in range(4 * VALUES):
                drawn[output] = components[slot, chosen, -1, output]
            for place in range(count):
                unit = active[place]
                activation = hidden[n, unit]
                for output in range(4 * VALUES):
                    drawn[output] += activation * components[slot, chosen, unit, output]
            for index in range(VALUES):
                last = features[n, slot * MEMORY + LAST + index]
                neighbour = features[n, NEAREST + index] * NEIGHBOUR_GAIN
                log_scale = drawn[LOG_SCALE * VALUES + index]
                log_scale = min(max(log_scale, LOG_SCALE_RANGE[0]), LOG_SCALE_RANGE[1])
                values[n, slot, index] = (
                    drawn[OFFSET * VALUES + index]
                    + drawn[LAST_SHARE * VALUES + index] * last
                    + drawn[NEIGHBOUR_SHARE * VALUES + index] * neighbour
                    + np.exp(log_scale) * noise[n, slot, index]
                )
    return filled, values
