"""Export the first seed of a pair network into the package, with its card."""

import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from stage import RESULTS, job_config, params, read_json

from spikingmot.experiment.association import WEIGHTS, export_association, prepare_association
from spikingmot.experiment.predictor import prepare_predictor
from spikingmot.reporting.model_card import model_card
from spikingmot.reporting.paper.results import Results
from spikingmot.tracking.model import save_model

MODELS = Path("src/spikingmot/models")


def export(name: str, seed: int) -> None:
    trained = RESULTS / "pairs" / name / f"seed{seed}"
    cfg = job_config(f"+recipe={name} association.weights={trained.as_posix()}")
    with TemporaryDirectory() as temporary:
        job = Path(temporary)
        predictor, _ = prepare_predictor(cfg, job)
        association, network = prepare_association(cfg, predictor, job)
        save_model(job, predictor, export_association(association, network, job))
        shutil.copytree(job / "model", MODELS / name, dirs_exist_ok=True)
    shutil.copy(trained / WEIGHTS, MODELS / name)


def write_card(name: str, seed: int) -> None:
    results = Results(RESULTS)
    row, benchmarks = (
        ("plus_default", results.benchmarks) if name == "default" else ("plus", [name])
    )
    runs = {results.title(b): runs[0] for b in benchmarks if (runs := results.runs(row, b))}
    trainings = {
        recipe: read_json(RESULTS / "pairs" / recipe / f"seed{seed}" / "training.json")
        for recipe in ("default", name)
    }
    (MODELS / name / "card.md").write_text(model_card(name, trainings, runs), encoding="utf-8")


if __name__ == "__main__":
    for step in (export, write_card):
        step(sys.argv[1], params()["seeds"][0])
