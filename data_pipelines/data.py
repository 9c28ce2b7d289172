"""Download and read the data, and note the size and checksum of what was read.

Later stages depend on these notes, so an edit to a reader that changes no box reruns nothing.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stage import BENCHMARKS, RESULTS, checksum, job_config, params, write_json

from spikingmot.data.sequence import BoxTable, Sequence, digest
from spikingmot.experiment.datasets import training_sequences
from spikingmot.experiment.inputs import load_inputs

SUPPLIED = Path("supplied")


def describe(sequences: list[Sequence], detections: list[BoxTable]) -> dict[str, Any]:
    facts = repr([(s.name, s.length, s.fps) for s in sequences]).encode()
    warps = b"".join(s.warps.tobytes() for s in sequences if s.warps is not None)
    tables = [*(sequence.truth for sequence in sequences), *detections]
    return {
        "sequences": len(sequences),
        "frames": sum(sequence.length for sequence in sequences),
        "true_boxes": sum(len(sequence.objects) for sequence in sequences),
        "detections": sum(map(len, detections)),
        "checksum": digest(tables, facts + warps)[:12],
    }


def read(*options: str) -> dict[str, Any]:
    inputs = load_inputs(job_config(*options))
    return describe(inputs.sequences, inputs.detections)


def benchmarks(settings: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Those of params.yaml, and each main one with each supplied detector's boxes."""
    for set_name, members in settings["benchmarks"].items():
        for name, benchmark in members.items():
            yield name, benchmark | {"set": set_name}
    for detector, label in settings["supplied_detectors"].items():
        for name, benchmark in settings["benchmarks"]["main"].items():
            folder = (SUPPLIED / detector / name).as_posix()
            options = f"{benchmark['options']} detector.source={folder}"
            title = f"{benchmark['title']}, {label}"
            variant = {"title": title, "options": options, "needs": folder, "set": "supplied"}
            yield f"{name}_{detector}", variant


def main() -> None:
    settings = params()
    names = ",".join(settings["train"]["datasets"])
    sequences = training_sequences(job_config(f"train.datasets=[{names}]"))
    write_json(RESULTS / "data" / "train.json", describe(sequences, []))

    tune = {
        name: read(options, "split=tune") for name, options in settings["search"]["tune"].items()
    }
    write_json(RESULTS / "data" / "tune.json", tune)

    found = {}
    for name, benchmark in benchmarks(settings):
        present = Path(benchmark.get("needs", ".")).exists()
        found[name] = benchmark | {"data": read(benchmark["options"]) if present else None}
    write_json(BENCHMARKS, found)

    folders = sorted(folder for folder in SUPPLIED.glob("tracks/*/*") if folder.is_dir())
    write_json(RESULTS / "data" / "imported.json", {f.as_posix(): checksum(f) for f in folders})


if __name__ == "__main__":
    main()
