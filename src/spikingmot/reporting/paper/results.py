"""What the pipeline measured, beside the figures that `quoted.csv` takes from the paper."""

import csv
import json
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from spikingmot.evaluation.intervals import Metrics
from spikingmot.reporting.cells import difference, measured
from spikingmot.reporting.table import Cell, Row

LABELS = {
    "none": "No motion",
    "kalman": "Kalman filter",
    "kalman_searched": "Kalman filter, searched noise",
    "sort": "SORT",
    "bytetrack": "ByteTrack",
    "ocsort": "OC-SORT",
    "botsort": "BoT-SORT",
    "botsort_camera": "BoT-SORT, camera motion",
    "deepsort": "DeepSORT",
    "deepsort_ecc": "DeepSORT with ECC",
    "smtrack_sy23m": "SMTrack-SY23M",
    "smtrack_sy69m": "SMTrack-SY69M",
    "fairmot": "FairMOT",
    "fairmot_r34": "FairMOT R34",
    "qdtrack": "QDTrack",
    "gtr": "GTR",
    "transtrack": "TransTrack",
    "tracktor": "Tracktor",
    "tracktor_plus": "Tracktor++",
    "lstm": "LSTM",
    "motiontrack": "MotionTrack",
    "sportmamba": "SportMamba",
    "diffmot": "DiffMOT",
    "mambamot_plus": "MambaMOT+",
    "mambatrack": "MambaTrack",
    "trackssm": "TrackSSM",
    "spikingmot": "SpikingMOT",
    "kalman_height": "Kalman filter, height overlap",
    "spikingmot_height": "SpikingMOT, height overlap",
    "mambatrack_patching": "MambaTrack, patching",
    "spikingmot_4x1": "SpikingMOT 4×1",
    "spikingmot_1x4": "SpikingMOT 1×4",
    "plus": "SpikingMOT+",
    "plus_default": "SpikingMOT+, default",
    "plus_held_out": "SpikingMOT+, default without this dataset",
    "plus_camera": "SpikingMOT+, camera motion",
    "plus_filled": "SpikingMOT+, offline: gaps filled",
    "plus_repaired": "SpikingMOT+, offline: ids repaired",
    "brief": "Pair network, brief",
    "brief_dense": "With real activations",
    "brief_alone": "Without the rounds among rivals",
    "brief_unrepaired": "Not taught to undo swaps",
    "dense": "Dense ANN",
    "dense_dropout": "Dropout",
    "dense_l1": "L1 sparsity",
    "dense_topk": "Top-k pruning",
    "spike": "Spikes, K=1",
    "spike_decomposition": "Spikes and decomposition",
    **{f"bases_{count}": f"K={count}" for count in (4, 16, 32)},
    **{f"neuron_{kind}": kind.upper() for kind in ("if", "plif", "alif")},
    **{f"mambatrack_{rate}": f"MambaTrack at {rate}%" for rate in (25, 50, 75)},
}


def label(row: str) -> str:
    if row not in LABELS and row.endswith("_searched"):
        return f"{label(row.removesuffix('_searched'))}, searched"
    return LABELS.get(row, row)


class Results:
    """The folder `results/`. A row is a tracker, and a benchmark is sequences with detections."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.benchmarks: dict[str, Any] = self.read("data/benchmarks.json")
        self._runs: dict[tuple[str, str], dict[str, Metrics]] = defaultdict(dict)
        for file in sorted(folder.glob("runs/*/*/*/seed*/metrics.json")):
            path = file.relative_to(folder)
            self._runs[path.parts[2], path.parts[3]][path.as_posix()] = self.read(path)

    def read(self, path: str | Path) -> Any:
        return json.loads((self.folder / path).read_bytes())

    def runs(self, row: str, benchmark: str) -> list[Metrics]:
        """One for each seed; none if the row's inputs are missing."""
        return list(self._runs.get((row, benchmark), {}).values())

    def rows_on(self, benchmark: str) -> list[str]:
        return [row for row, where in self._runs if where == benchmark]

    def in_set(self, name: str) -> list[str]:
        return [key for key, benchmark in self.benchmarks.items() if benchmark["set"] == name]

    def title(self, benchmark: str) -> str:
        return self.benchmarks[benchmark]["title"]

    def costs(self) -> dict[str, tuple[str, Metrics]]:
        """Each row's count at `size=paper`, after the path of its file."""
        files = (file.relative_to(self.folder) for file in self.folder.glob("cost/*/*/*.json"))
        return {file.parent.name: (file.as_posix(), self.read(file)) for file in sorted(files)}

    def row(
        self, name: str, benchmark: str, cells: dict[str, Cell], section: str = "", rival: str = ""
    ) -> Row:
        """A table's row: `cells`, the measured ones, and the difference from the row `rival`."""
        runs, found = self.runs(name, benchmark), {}
        if runs:
            found = measured(runs) | {"Δ HOTA": difference(runs, self.runs(rival, benchmark))}
        sources = tuple(self._runs.get((name, benchmark), ()))
        return Row({"Tracker": label(name), **found, **cells}, section, sources)


@cache
def quoted(table: str) -> dict[tuple[str, str], dict[str, Cell]]:
    """The cells of one of the paper's tables, by row and benchmark."""
    with Path(__file__).with_name("quoted.csv").open(encoding="utf-8") as file:
        records = [record for record in csv.DictReader(file) if record.pop("table") == table]
    return {
        (record.pop("row"), record.pop("benchmark")): {
            f"Quoted {name}": float(value) for name, value in record.items() if value
        }
        for record in records
    }
