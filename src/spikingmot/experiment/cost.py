"""A tracker's parameters and energy, counted on a fixed subset of real tracking."""

from contextlib import ExitStack
from typing import Any

from omegaconf import DictConfig
from torch import nn

from spikingmot.arrays import Floats
from spikingmot.evaluation.energy import Operations, count_operations, count_parameters
from spikingmot.experiment.inputs import Inputs
from spikingmot.predictors.base import Predictor, State
from spikingmot.tracking.association import Association


def count_cost(
    cfg: DictConfig,
    inputs: Inputs,
    predictor: Predictor,
    association: Association,
    networks: list[nn.Module],
) -> dict[str, Any]:
    """`params`, `energy_mj` and `spike_rate`, and under `energy` the counts behind them."""
    subset = inputs.subset(cfg.energy.sequences, cfg.energy.frames)
    lengths = [sequence.length for sequence in subset.values()]
    every = min(cfg.energy.every, max(lengths))
    meter: Any = _Meter(predictor, networks, every)
    with meter.counting:
        inputs.track(meter, association, subset)

    frames = sum(length // every for length in lengths)
    filter_macs = meter.tracks * getattr(predictor, "macs_per_track", 0)
    report = sum(meter.counts, Operations()).report(frames, filter_macs)
    known = bool(networks) or hasattr(predictor, "macs_per_track")
    return {
        "params": sum(map(count_parameters, networks)),
        "energy_mj": report["energy_mj"] if known else None,
        "spike_rate": report["spike_rate"],
        "energy": report | {"frames": frames, "tracks": meter.tracks / frames} if known else None,
    }


class _Meter:
    """A predictor that has the networks counted during one frame in `every`.

    The loop calls `predict` once a frame, before it associates, so that call marks the frames.
    """

    def __init__(self, predictor: Predictor, networks: list[nn.Module], every: int) -> None:
        self.predictor, self.networks, self.every = predictor, networks, every
        self.counting = ExitStack()
        self.counts: list[Operations] = []
        self.frame = self.tracks = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.predictor, name)

    def predict(self, state: State) -> Floats:
        self.counting.close()
        self.frame += 1
        if self.frame % self.every:
            return self.predictor.predict(state)
        self.counts += [self.counting.enter_context(count_operations(n)) for n in self.networks]
        boxes = self.predictor.predict(state)
        self.tracks += len(boxes)
        return boxes
