"""Count the parameters and energy of a group's networks at size=paper."""

import sys
from typing import Any

import torch
from stage import (
    ARTIFACTS,
    BENCHMARKS,
    RESULTS,
    dependencies,
    fingerprint,
    job_config,
    params,
    read_json,
    run_all,
    write_json,
)

from spikingmot.experiment.config import build, plain
from spikingmot.experiment.cost import count_cost
from spikingmot.experiment.inputs import load_inputs
from spikingmot.experiment.predictor import prepare_predictor
from spikingmot.spiking.neurons import Neuron


def count(name: str, options: str, sources: dict[str, str]) -> dict[str, Any]:
    folder = ARTIFACTS / "cost" / f"{name}-{fingerprint(options, sources)}"
    finished = folder / "metrics.json"
    if not finished.exists():
        cfg = job_config(options, "+train.enable_progress_bar=false")
        torch.manual_seed(cfg.seed)
        network, steps = build(plain(cfg.predictor), "predictor"), 0
        if any(isinstance(module, Neuron) for module in network.modules()):
            network, steps = prepare_predictor(cfg, folder)[1], cfg.train.steps
        association = build(plain(cfg.association), "association")
        cost = count_cost(cfg, load_inputs(cfg), network.predictor(), association, [network])
        header = {"options": options, "seed": cfg.seed, "config": plain(cfg), "steps": steps}
        write_json(finished, header | cost)
    return read_json(finished)


def main(group: str) -> None:
    settings, sources = params(), dependencies(without=BENCHMARKS)
    models = read_json(RESULTS / "models" / f"{group}.json")
    names = [name for name, row in settings["rows"][group].items() if row.get("cost")]
    shared = "size=paper {options} train.steps={spiking_steps}".format(**settings["cost"])
    counted = run_all(count, ((n, f"{models[n]['options']} {shared}", sources) for n in names))
    for name, metrics in zip(names, counted, strict=True):
        write_json(RESULTS / "cost" / group / name / "metrics.json", metrics)


if __name__ == "__main__":
    main(sys.argv[1])
