"""`spikingmot eval`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from spikingmot.cli.terminal import check_outputs, progress, say


def evaluate(
    truth: Annotated[
        Path,
        typer.Argument(
            metavar="GT",
            help="A ground-truth file, a folder of <sequence>/gt/gt.txt, or one of <sequence>.txt.",
        ),
    ],
    tracks: Annotated[
        Path,
        typer.Argument(metavar="TRACKS", help="A file of tracks, or a folder of <sequence>.txt."),
    ],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the scores in the form of metrics.json.")
    ] = False,
    errors: Annotated[
        Path | None,
        typer.Option(
            metavar="PAGE.html",
            help="Split the lost HOTA by cause, and write a page with the worst moments.",
        ),
    ] = None,
) -> None:
    """Score tracks against ground truth, with TrackEval.

    Prints HOTA, DetA, AssA, MOTA, MOTP, IDF1 and identity switches. No seqinfo.ini or sequence map
    is needed.

    Example: spikingmot eval dancetrack/val tracks/
    """
    from spikingmot.data.results import pair_files, read_pair
    from spikingmot.evaluation.scoring import Scorer, Scores

    files = pair_files(truth, tracks)
    check_outputs([errors] if errors else [], [file for pair in files.values() for file in pair])
    pairs = [read_pair(name, *pair) for name, pair in files.items()]
    results: dict[str, Any] = {}
    with progress("Scoring", len(pairs)) as advance:
        for sequence, table in pairs:
            results |= Scorer([sequence]).score([table]).results
            advance()
    metrics = Scores(results).as_metrics()

    if errors:
        from spikingmot.evaluation.causes import diagnose
        from spikingmot.reporting.error_report import write_error_report

        sequences, tables = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        with progress("Finding causes", None):
            diagnosis = diagnose(sequences, tables)
        write_error_report(errors, diagnosis, sequences, tables)
        metrics["lost_HOTA"] = diagnosis.lost
        say(f"Wrote {errors}.")
    typer.echo(json.dumps(metrics) if as_json else _as_text(metrics))


def _as_text(metrics: dict[str, Any]) -> str:
    rows = [*metrics["sequences"].items(), ("overall", metrics)]
    percentages = ("HOTA", "DetA", "AssA", "MOTA", "MOTP", "IDF1")
    width = max(len("sequence"), *(len(name) for name, _ in rows))
    lines = [f"{'sequence':{width}}" + "".join(f" {key:>8}" for key in (*percentages, "IDSW"))]
    for name, row in rows:
        figures = "".join(f" {row[key]:8.3f}" for key in percentages)
        lines.append(f"{name:{width}}{figures} {row['IDSW']:8}")
    if "lost_HOTA" in metrics:
        lines += ["", "HOTA lost to"]
        lines += [f"  {cause:24}{lost:6.2f}" for cause, lost in metrics["lost_HOTA"].items()]
    return "\n".join(lines)
