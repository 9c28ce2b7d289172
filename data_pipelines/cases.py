"""Draw Figures 4 and 6, which need the models themselves. They show the first seed."""

import numpy as np
from omegaconf import DictConfig
from stage import ARTIFACTS, BENCHMARKS, RESULTS, job_config, params, read_json, write_json
from train import trained

from spikingmot.arrays import Floats
from spikingmot.data.sequence import Sequence
from spikingmot.evaluation.influence import CONTEXT, describe_influence, influence
from spikingmot.experiment.config import build, plain
from spikingmot.experiment.inputs import load_inputs
from spikingmot.experiment.predictor import prepare_predictor
from spikingmot.predictors.base import Predictor
from spikingmot.reporting.case_figures import Footage, crossing_figure, influence_figure
from spikingmot.reporting.paper.results import label
from spikingmot.reporting.plots import save_figure
from spikingmot.training.motion_data import unbroken_tracks

CROSSING_SEQUENCES = 5
INFLUENCE_SEQUENCE, INFLUENCE_FRAMES = "dancetrack0005", 80  # the paper's sequence


def load(row: str, seed: int) -> Predictor:
    options = "predictor=kalman"
    if row != "kalman":
        options = trained(read_json(RESULTS / "models" / f"{row}.json")[row], seed)
    return prepare_predictor(job_config(options), ARTIFACTS)[0]


def benchmark(name: str) -> DictConfig:
    return job_config(read_json(BENCHMARKS)[name]["options"])


def footage(cfg: DictConfig, seed: int) -> Footage:
    inputs, association = load_inputs(cfg), build(plain(cfg.association), "association")
    subset = inputs.subset(CROSSING_SEQUENCES, None)
    rows = ("kalman", "mambatrack", "spikingmot")
    tracks = {label(row): inputs.track(load(row, seed), association, subset) for row in rows}
    return Footage(list(subset.values()), tracks)


def liveliest_stretch(sequence: Sequence) -> Floats:
    """The part of the longest track in which its box moves most."""
    track = max(unbroken_tracks([sequence]), key=len)
    length = min(CONTEXT + INFLUENCE_FRAMES, len(track))
    moved = np.abs(np.diff(track, axis=0)).sum(axis=1)
    start = int(np.convolve(moved, np.ones(length - 1), "valid").argmax())
    return track[start : start + length]


def main() -> None:
    seeds, figures = params()["seeds"], RESULTS / "figures"
    datasets = [footage(benchmark(name), seeds[0]) for name in ("dancetrack", "sportsmot")]
    save_figure(crossing_figure(datasets), figures / "figure4.png")

    sequences = load_inputs(benchmark("dancetrack")).sequences
    sequence = next((s for s in sequences if s.name == INFLUENCE_SEQUENCE), sequences[0])
    boxes = liveliest_stretch(sequence)
    rows = ("lstm", "mambatrack", "motiontrack", "spikingmot")
    found = {row: [influence(load(row, seed), boxes) for seed in seeds] for row in rows}
    first = {label(row): by_seed[0] for row, by_seed in found.items()}
    save_figure(influence_figure(sequence.name, boxes, first), figures / "figure6.png")
    described = {row: list(map(describe_influence, by_seed)) for row, by_seed in found.items()}
    write_json(RESULTS / "influence.json", described)


if __name__ == "__main__":
    main()
