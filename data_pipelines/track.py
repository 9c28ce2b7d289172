"""Track and score a group of rows: one job for each row, benchmark and seed."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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
)
from train import trained

from spikingmot.data.atomic import atomic_path
from spikingmot.experiment.job import evaluate


def jobs(group: str) -> Iterator[tuple[Path, str, Any]]:
    """Each job's place in results/, its options, and the checksum of its data."""
    settings = params()
    for name, benchmark in read_json(BENCHMARKS).items():
        for row_name, row in settings["rows"][group].items():
            if benchmark["data"] and {name, benchmark["set"]} & set(row["benchmarks"]):
                for seed, options in tracker_options(group, row_name, name, settings):
                    place = RESULTS / "runs" / group / row_name / name / f"seed{seed}"
                    yield place, f"{benchmark['options']} {options}", benchmark["data"]


def tracker_options(
    group: str, name: str, benchmark: str, settings: dict[str, Any]
) -> list[tuple[int, str]]:
    """A row's options for each of its seeds. There are none if its inputs are missing."""
    row, dataset = settings["rows"][group][name], benchmark.partition("_")[0]
    options = row.get("options", "").replace("{dataset}", dataset)
    if row.get("imported"):
        folder = f"supplied/tracks/{name}/{dataset}"
        return [(0, f"{options} tracks={folder}")] if Path(folder).is_dir() else []
    if "search" in row:
        searched = read_json(RESULTS / "searches" / f"{row['search']}.json")
        if dataset not in searched:
            return []
        options += f" {searched[dataset]['best']}"
    if "train" in row or "model" in row:
        model = read_json(RESULTS / "models" / f"{group}.json")[row.get("model", name)]
        return [(seed, f"{trained(model, seed)} {options}") for seed in settings["seeds"]]
    seeds = settings["seeds"] if "{seed}" in options else [0]
    return [(seed, f"{options.replace('{seed}', str(seed))} seed={seed}") for seed in seeds]


def run(place: Path, options: str, data: Any, sources: dict[str, str]) -> None:
    folder = ARTIFACTS / "jobs" / fingerprint(options, data, sources)
    finished = folder / "metrics.json"
    if not finished.exists():
        metrics, _ = evaluate(job_config(options), folder)
        with atomic_path(finished) as path:
            path.write_text(compact({"options": " ".join(options.split()), **metrics}))
    print(f"{place}: HOTA {read_json(finished)['HOTA']:.2f}", flush=True)
    place.mkdir(parents=True, exist_ok=True)
    shutil.copy(finished, place)


def compact(metrics: dict[str, Any]) -> str:
    """One line a key, with each sequence's figures rounded, since git keeps hundreds of these."""
    rounded = json.loads(json.dumps(metrics["sequences"]), parse_float=lambda x: round(float(x), 2))
    entries = (metrics | {"sequences": rounded}).items()
    lines = (f'"{key}":{json.dumps(value, separators=(",", ":"))}' for key, value in entries)
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main(group: str) -> None:
    sources = dependencies(without=BENCHMARKS)  # a job depends on its own benchmark alone
    folder = RESULTS / "runs" / group
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitkeep").touch()  # a group may have no job until files are supplied
    run_all(run, ((*job, sources) for job in jobs(group)))


if __name__ == "__main__":
    main(sys.argv[1])
