"""Write the tables, two of the figures, the HTML report and the page of verdicts."""

import base64
import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from spikingmot.data.atomic import atomic_path
from spikingmot.reporting.cells import mean, values
from spikingmot.reporting.paper.ablation_tables import ablation_tables, energy_table
from spikingmot.reporting.paper.association_tables import association_tables
from spikingmot.reporting.paper.benchmark_tables import (
    CLASSICAL,
    LEARNED,
    detector_table,
    main_table,
    search_table,
)
from spikingmot.reporting.paper.claims import verdicts
from spikingmot.reporting.paper.figures import detector_figure, suppression_figure
from spikingmot.reporting.paper.results import Results, label
from spikingmot.reporting.plots import save_figure
from spikingmot.reporting.table import Cell, Row, Table, escape_markdown, summarise

FIGURES = {
    "figure1": "Figure 1: HOTA against the activation rate of MambaTrack",
    "figure4": "Figure 4: tracks through a crossing. Grey bands are the two true objects",
    "figure5": "Figure 5: the gain over MambaTrack, by detector",
    "figure6": "Figure 6: the influence of each history frame on the prediction",
}


def write_report(folder: Path, page: Path, settings: dict[str, Any]) -> None:
    """Read the runs in `folder` and write beside them. `settings` is the pipeline's parameters."""
    results = Results(folder)
    tables = all_tables(results, settings)
    for name, table in tables.items():
        table.save(folder / "tables" / name)
    save_figure(suppression_figure(results), folder / "figures" / "figure1.png")
    save_figure(detector_figure(results), folder / "figures" / "figure5.png")
    _write(folder / "hota.json", json.dumps(_mean_hota(results), indent=1) + "\n")

    judged = verdicts(results)
    pictures = {name: (folder / "figures" / f"{name}.png").read_bytes() for name in FIGURES}
    context = {
        "method": _method(settings),
        "overview": _overview(results),
        "verdicts": judged,
        "tally": Counter(verdict.outcome for group in judged.values() for verdict in group),
        "tables": tables,
        "figures": FIGURES,
        "pictures": {name: base64.b64encode(data).decode() for name, data in pictures.items()},
    }
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=select_autoescape(["html.jinja"]),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    templates.filters |= {"markdown": escape_markdown, "with_code": _with_code}
    _write(folder / "report.html", templates.get_template("report.html.jinja").render(context))
    _write(page, templates.get_template("results.md.jinja").render(context))


def all_tables(results: Results, settings: dict[str, Any]) -> dict[str, Table]:
    """By file name, in the order of the report."""
    return {
        "table1": main_table(results, "1", ["dancetrack", "sportsmot"]),
        "table2": main_table(results, "2", ["seadronessee", "mot17"]),
        **ablation_tables(results),
        "table4": detector_table(results),
        **association_tables(results),
        "energy": energy_table(results),
        "searches": search_table(results, settings["search"]["trials"]),
    }


def _method(settings: dict[str, Any]) -> list[str]:
    train, seeds = settings["train"], ", ".join(map(str, settings["seeds"]))
    return [
        "Tracking is online, on the validation splits, with the same detections for every row.",
        f"Each learned predictor is trained once for each of the seeds {seeds}: {train['steps']:,} "
        f"steps on the train splits of {', '.join(train['datasets'])} together. Every table reuses "
        "that model.",
        "The networks are `size=small`. The paper's are far larger and train for longer, so a "
        "verdict on accuracy is about this budget.",
        "A claim holds if the 95% interval of every difference that it needs is above zero. It "
        "does not hold if one is below zero, even after widening for the number of differences "
        "(Bonferroni). Otherwise it cannot be told from noise.",
        "Intervals are paired bootstraps over sequences, of the mean of the seeds. Figure 6's are "
        "Welch's, over seeds. The claims about cost rest on counts, and have none.",
        "The rivals are those that run on boxes alone. Trackers that need images are in the "
        "tables, with their quoted figures.",
    ]


def _overview(results: Results) -> Table:
    datasets = {results.title(b): b for b in results.in_set("main") if results.rows_on(b)}
    names: tuple[str, ...] = (
        "none",
        "kalman",
        "kalman_searched",
        *CLASSICAL,
        "lstm",
        *LEARNED,
        "spikingmot",
    )
    names += ("kalman_height", "spikingmot_height", "plus_default", "plus")
    rows: list[dict[str, Cell]] = [
        {
            "Tracker": label(name),
            **{t: summarise(values(results.runs(name, b), "HOTA")) for t, b in datasets.items()},
        }
        for name in names
    ]
    return Table("HOTA", {"Tracker": "", **dict.fromkeys(datasets, ".1f")}, list(map(Row, rows)))


def _mean_hota(results: Results) -> dict[str, dict[str, float]]:
    """What `dvc metrics show` and `dvc metrics diff` read."""
    return {
        b: {row: round(mean(results.runs(row, b), "HOTA") or 0, 2) for row in results.rows_on(b)}
        for b in results.benchmarks
        if results.rows_on(b)
    }


def _with_code(note: str) -> Markup:
    return Markup(re.sub("`(.+?)`", r"<code>\1</code>", str(escape(note))))


def _write(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")
