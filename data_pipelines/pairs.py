"""Train one pair network, once for each seed. Its weights are small, and are kept in git."""

import shutil
import sys
import time

from stage import (
    ARTIFACTS,
    RESULTS,
    checksum,
    dependencies,
    fingerprint,
    job_config,
    params,
    read_json,
    run_all,
    write_json,
)

from spikingmot.experiment.association import WEIGHTS, prepare_association
from spikingmot.experiment.predictor import prepare_predictor

QUIET = "+train.enable_progress_bar=false +association.train.enable_progress_bar=false"


def train(name: str, seed: int, sources: dict[str, str]) -> None:
    settings = params()
    network = settings["pairs"].get(name, {"recipe": name})
    words = f"+recipe={network['recipe']}", network.get("options"), settings["pair_options"]
    options, parent = f"{' '.join(filter(None, words))} seed={seed}", None
    if name in settings["specialists"]:
        parent = RESULTS / "pairs" / "default" / f"seed{seed}"
        options += f" association.train.start_from={parent.as_posix()}"
    cfg = job_config(options, QUIET)
    key = fingerprint(options, sources, parent and checksum(parent / WEIGHTS))
    job = ARTIFACTS / "pairs" / f"{name}-{key}"
    if not (job / "training.json").exists():
        print(f"Training {name}, seed {seed}", flush=True)
        begun = time.process_time()
        prepare_association(cfg, prepare_predictor(cfg, job)[0], job)
        record = {"options": options, "steps": cfg.association.train.steps}
        write_json(job / "training.json", record | {"cpu_s": round(time.process_time() - begun)})
    place = RESULTS / "pairs" / name / f"seed{seed}"
    write_json(place / "training.json", read_json(job / "training.json"))
    shutil.copy(job / "model" / WEIGHTS, place)


def main(name: str) -> None:
    sources = {k: v for k, v in dependencies().items() if not k.startswith("results/pairs/")}
    settings = params()
    seeds = settings["pairs"].get(name, {}).get("seeds", settings["seeds"])
    run_all(train, ((name, seed, sources) for seed in seeds))


if __name__ == "__main__":
    main(sys.argv[1])
