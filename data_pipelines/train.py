"""Train each model of a group of rows, once for each seed."""

import sys
from typing import Any

from stage import (
    ARTIFACTS,
    RESULTS,
    dependencies,
    fingerprint,
    job_config,
    params,
    run_all,
    write_json,
)

from spikingmot.experiment.predictor import prepare_predictor


def trained(model: dict[str, Any], seed: int) -> str:
    """The options that give a job this model's weights, which are made first if they are absent.

    So a fresh clone, which has no weights, trains only those that a changed stage asks for.
    """
    folder = ARTIFACTS / "models" / model["name"] / f"seed{seed}"
    options = f"{model['options']} seed={seed}"
    if not (folder / "finished").exists():
        print(f"Training {folder}", flush=True)
        prepare_predictor(job_config(options, "+train.enable_progress_bar=false"), folder)
        (folder / "finished").touch()
    return f"{options} weights={folder.as_posix()}"


def main(group: str) -> None:
    settings, sources = params(), dependencies()
    budget = " ".join(f"train.{k}={v}".replace(" ", "") for k, v in settings["train"].items())
    models = {}
    for name, row in settings["rows"][group].items():
        if "model" in row:
            continue
        options = f"{row['train']} {budget}".replace("'", "")
        models[name] = {"name": f"{name}-{fingerprint(options, sources)}", "options": options}
    run_all(trained, ((model, seed) for model in models.values() for seed in settings["seeds"]))
    write_json(RESULTS / "models" / f"{group}.json", models)


if __name__ == "__main__":
    main(sys.argv[1])
