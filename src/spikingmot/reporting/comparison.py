"""The one table that ends a multirun."""

from collections import defaultdict
from collections.abc import Iterable

from spikingmot.evaluation.intervals import Metrics
from spikingmot.reporting.cells import columns, difference, measured
from spikingmot.reporting.table import Cell, Row, Table

_FIGURES = (
    *("HOTA", "Δ HOTA", "HOTA check", "AssA", "IDF1", "MOTA", "Step error"),
    *("Params", "mJ/frame", "Spike rate %", "Frames/s"),
)
_NOTES = {
    "Δ HOTA": "Δ HOTA: against the first row, with a 95% paired bootstrap interval over sequences.",
    "HOTA check": "HOTA check: on the half of the sequences that no threshold was tuned on.",
    "Step error": "Step error: 100 × (1 − IoU) of the predicted box with the next true one.",
    "mJ/frame": "mJ/frame: estimated from operation counts, without the detector.",
}


def comparison(jobs: Iterable[tuple[Iterable[str], Metrics]]) -> Table:
    """Compare jobs, given the options and the metrics of each. Seeds share a row."""
    groups = defaultdict(list)
    for options, metrics in jobs:
        named = dict(option.partition("=")[::2] for option in options)
        named.pop("seed", None)
        groups[tuple(named.items())].append(metrics)
    shared = set.intersection(*map(set, groups))
    varied = list(
        dict.fromkeys(item[0] for group in groups for item in group if item not in shared)
    )

    first = next(iter(groups.values()))
    cells: list[dict[str, Cell]] = [
        {**dict(options), **measured(runs), "Δ HOTA": difference(runs, first)}
        for options, runs in groups.items()
    ]
    figures = [name for name in _FIGURES if any(row[name] is not None for row in cells)]
    if "HOTA check" in figures and all(row["HOTA check"] == row["HOTA"] for row in cells):
        figures.remove("HOTA check")  # the whole split is the check half
    shown = columns(*varied, *figures)
    notes = [note for name, note in _NOTES.items() if name in shown]
    if any(len(runs) > 1 for runs in groups.values()):
        notes.append("±: the standard deviation over seeds.")
    return Table("Comparison", shown, [Row(row) for row in cells], notes)
