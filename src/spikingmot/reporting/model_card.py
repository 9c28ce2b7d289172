"""The card that travels with a shipped model."""

from typing import Any

from spikingmot.evaluation.intervals import Metrics
from spikingmot.reporting.cells import columns, measured
from spikingmot.reporting.table import Row, Table
from spikingmot.tracking.model import FORMAT

_DATA = """\
It learned from simulated detections over the train splits of DanceTrack (Sun et al., 2022) and
SportsMOT (Cui et al., 2023), the first halves of MOT17's (Milan et al., 2016), and generated
scenes. The simulators were fitted on the `tune` halves of the validation splits. No validation
scene was trained on, and nothing saw a `check` half."""

_TERMS = """\
The project's MIT licence does not replace the terms of those datasets, and all three limit
commercial use: DanceTrack's annotations are CC BY 4.0 and the dataset is for non-commercial
research, SportsMOT is CC BY-NC 4.0, and MOT17 is CC BY-NC-SA 3.0. To be free of them, train on your
own labels, or use a classical tracker."""


def model_card(name: str, trainings: dict[str, Any], runs: dict[str, Metrics]) -> str:
    """`trainings` holds the record of each recipe that made it, and `runs` each benchmark's run."""
    rows = [Row({"Benchmark": title, **measured([run])}) for title, run in runs.items()]
    shown = columns("Benchmark", "HOTA", "HOTA check", "AssA", "IDF1", "MOTA", "mJ/frame")
    some_run = next(iter(runs.values()))
    stages = ", then ".join(
        f"`+recipe={recipe}` for {record['steps']:,} steps ({record['cpu_s']:,} CPU seconds)"
        for recipe, record in trainings.items()
    )
    sections = [
        f"# Model card: `{name}`",
        f"A spiking pair network of {some_run['params']:,} parameters over a Kalman filter. "
        f"Model format {FORMAT}, seed {some_run['seed']}.",
        "## Training",
        f"{stages}.",
        _DATA,
        "## Licence terms",
        _TERMS,
        "## Scores",
        "This seed, online, from boxes and scores alone, on the whole validation split. Energy is "
        "an estimate from operation counts, without the detector.",
        Table("", shown, rows).markdown(),
    ]
    return "\n\n".join(sections)
