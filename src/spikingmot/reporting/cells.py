"""The cells that a row's runs, one for each seed, give to any table."""

import statistics
from collections.abc import Sequence
from typing import Any

from spikingmot.evaluation.intervals import Interval, Metrics, paired_difference
from spikingmot.reporting.table import Cell, summarise

FORMATS = {
    **dict.fromkeys(["HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1", "HOTA check"], ".1f"),
    **dict.fromkeys(["HOTA at defaults", "Spike rate %", "Active %"], ".1f"),
    "Step error": ".2f",
    "Params": ",.0f",
    **dict.fromkeys(["mJ/frame", "mJ, zeros free"], ".2e"),
    "Frames/s": ",.0f",
}


def columns(*names: str) -> dict[str, str]:
    """Headings with their formats. Any other name heads a column of text."""
    return {n: ".1f" if n.startswith(("Quoted ", "Δ ")) else FORMATS.get(n, "") for n in names}


def values(runs: Sequence[Metrics], path: str) -> list[float]:
    """A figure such as `check.HOTA`, from each run that has it."""
    found: list[Any] = list(runs)
    for key in path.split("."):
        found = [node[key] for node in found if node.get(key) is not None]
    return found


def mean(runs: Sequence[Metrics], path: str, scale: float = 1) -> float | None:
    found = values(runs, path)
    return scale * statistics.fmean(found) if found else None


def measured(runs: Sequence[Metrics]) -> dict[str, Cell]:
    scores = ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1")
    return {
        **{name: summarise(values(runs, name)) for name in scores},
        "HOTA check": summarise(values(runs, "check.HOTA")),
        "Step error": summarise(values(runs, "prediction_error")),
        "Params": mean(runs, "params"),
        "mJ/frame": mean(runs, "energy_mj"),
        "Spike rate %": mean(runs, "spike_rate", 100),
        "Active %": mean(runs, "energy.activation_rate", 100),
        "Frames/s": mean(runs, "fps"),
    }


def difference(
    runs: Sequence[Metrics], reference: Sequence[Metrics], metric: str = "HOTA"
) -> Interval | None:
    """`runs` minus `reference`, or None unless they are other runs on the same sequences."""
    names = {frozenset(run.get("sequences", ())) for run in [*runs, *reference]}
    if not runs or not reference or runs == reference or len(names) > 1 or len(names.pop()) < 2:
        return None
    return paired_difference(runs, reference, metric)
