"""Run one search of sweeps/ on each dataset's tune half, and keep its best settings."""

import shlex
import sys
from typing import Any

from omegaconf import OmegaConf
from stage import ARTIFACTS, RESULTS, dependencies, fingerprint, params, run_all, write_json

from spikingmot import experiment


def search(name: str, options: str, sources: dict[str, str]) -> dict[str, Any]:
    folder = ARTIFACTS / "searches" / f"{name}-{fingerprint(options, sources)}"
    best = folder / "optimization_results.yaml"
    if not best.exists():
        # In this process, so that the searches share their imports and data.
        sys.argv[1:] = shlex.split(f"-cd sweeps {options} hydra.sweep.dir={folder.as_posix()}")
        experiment.main()
    found = OmegaConf.load(best)
    return {
        "command": f"python src/run.py -cd sweeps {options}",
        "best": " ".join(f"{key}={value}" for key, value in found.best_params.items()),
        "tune_HOTA": found.best_value,
        "sources": fingerprint(sources),  # so that the rows that use it notice an edited filter
    }


def main(name: str) -> None:
    settings, sources = params(), dependencies()
    tune, trials = settings["search"]["tune"], settings["search"]["trials"]
    commands = (
        f"{settings['searches'][name]} {options} hydra.sweeper.n_trials={trials}"
        for options in tune.values()
    )
    found = run_all(search, ((name, command, sources) for command in commands))
    write_json(RESULTS / "searches" / f"{name}.json", dict(zip(tune, found, strict=True)))


if __name__ == "__main__":
    main(sys.argv[1])
