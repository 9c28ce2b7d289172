"""Tables 1, 2 and 4, and the classical trackers after a search."""

from spikingmot.reporting.cells import columns, difference, mean
from spikingmot.reporting.paper.results import Results, label, quoted
from spikingmot.reporting.table import Cell, Row, Table

CLASSICAL = ("sort", "bytetrack", "ocsort", "botsort")
LEARNED = ("motiontrack", "sportmamba", "diffmot", "mambamot_plus", "mambatrack", "trackssm")
_OURS = (
    *("none", "kalman", "kalman_searched", *CLASSICAL, "botsort_camera", "lstm", *LEARNED),
    *("mambatrack_patching", "spikingmot", "spikingmot_4x1", "spikingmot_1x4"),
    *("kalman_height", "spikingmot_height"),
)
_RUNS_AS = {
    **dict.fromkeys(["kalman_height", "spikingmot_height"], "association=height, not the paper's"),
    "botsort": "no ReID, no camera motion",
    "botsort_camera": "no ReID",
    "sportmamba": "predictor only, no ReID",
    "diffmot": "predictor only, no ReID",
    "mambamot_plus": "predictor only, no offline merge",
    "mambatrack": "predictor only, no patching",
    "mambatrack_patching": "association=patching, its own",
    "motiontrack": "predictor only",
    "trackssm": "predictor only",
}

SPREAD_NOTE = (
    "± is the standard deviation over seeds. Brackets hold a 95% paired bootstrap interval over "
    "sequences. Step error is 100 × (1 − IoU) of the predicted box with the next true one."
)
QUOTED_NOTE = (
    "Quoted columns are the paper's own figures. It uses other detections, larger networks and, it "
    "seems, the test splits, so they compare with each other and not with the measured columns."
)
_MISSING_NOTE = (
    "A row that needs files names their path. `supplied/README.md` says what goes there."
)


def main_table(results: Results, number: str, datasets: list[str]) -> Table:
    """Our rows on each dataset, then those of the paper's table that need more than boxes."""
    paper, rows = quoted(number), []
    for dataset in datasets:
        names = (row for row in _OURS if results.runs(row, dataset) or (row, dataset) in paper)
        places = [(row, dataset) for row in names]
        places += [p for p in paper if p[1].partition("_")[0] == dataset and p not in places]
        rows += [_main_row(results, *place, paper.get(place, {})) for place in places]
    scores = ["HOTA", "IDF1", "AssA", *(["MOTP"] if number == "2" else []), "MOTA"]
    shown = columns(
        *("Tracker", "HOTA", "Δ HOTA", "HOTA check", *scores[1:], "Step error", "Params"),
        *("mJ/frame", *(f"Quoted {name}" for name in (*scores, "M params", "mJ")), "Note"),
    )
    notes = [
        "Online, on the whole validation split. Δ HOTA is against SpikingMOT at T×D = 1×1. The "
        "filters and learned predictors share `association=iou`, whose thresholds were chosen on "
        "the tune halves with Kalman filters and SpikingMOT. The networks are `size=small`.",
        SPREAD_NOTE,
        QUOTED_NOTE,
        _MISSING_NOTE,
    ]
    if number == "2":
        notes.append("Our MOTP is a mean overlap. The paper's is under 50, so it is not one.")
    title = f"Table {number}: {' and '.join(map(results.title, datasets))}"
    return Table(title, shown, rows, notes)


def _main_row(results: Results, name: str, benchmark: str, paper: dict[str, Cell]) -> Row:
    dataset = benchmark.partition("_")[0]
    cells = paper | {"Note": _RUNS_AS.get(name, "")}
    if benchmark != dataset:
        cells["Tracker"] = f"{label(name)}, {results.title(benchmark).rpartition(', ')[2]}"
    needs = results.benchmarks[benchmark].get("needs")
    if name.startswith("deepsort"):
        benchmark = f"{dataset}_images"
        needs = results.benchmarks[benchmark]["needs"]
    elif name not in _OURS:
        needs = f"supplied/tracks/{name}/{dataset}"
        cells["Note"] = "imported results, with their own detections"
    if not results.runs(name, benchmark):
        cells["Note"] = f"needs {needs}" if needs else "not run"
    return results.row(name, benchmark, cells, results.title(dataset), rival="spikingmot")


def detector_benchmarks(results: Results) -> list[str]:
    """The detectors of Table 4, whether or not their boxes are at hand."""
    supplied = [name for name in results.in_set("supplied") if name.startswith("sportsmot")]
    return ["mot17", *results.in_set("detectors"), "sportsmot", *supplied]


def detector_table(results: Results) -> Table:
    rows = []
    for benchmark in detector_benchmarks(results):
        for name in ("kalman", "kalman_searched", "mambatrack", "spikingmot"):
            cells = dict(quoted("4").get((name, benchmark), {}))
            runs, ours = results.runs(name, benchmark), results.runs("spikingmot", benchmark)
            if runs:
                cells |= {f"Δ {m}": difference(runs, ours, m) for m in ("MOTA", "IDF1")}
            elif cells:
                cells["Note"] = f"needs {results.benchmarks[benchmark].get('needs')}"
            if cells:
                rows.append(
                    results.row(name, benchmark, cells, results.title(benchmark), "spikingmot")
                )
    shown = columns(
        *("Tracker", "HOTA", "Δ HOTA", "MOTA", "Δ MOTA", "IDF1", "Δ IDF1", "DetA", "Step error"),
        *("Quoted MOTA", "Quoted IDF1", "Note"),
    )
    notes = [
        "Each Δ is against SpikingMOT on the same boxes. MOT17's usual detector is YOLOX-X.",
        "Simulated boxes come from a model of SportsMOT's, fitted on its tune half. Severity 1 "
        "imitates them, and higher values multiply the errors. They stand for no real detector.",
        SPREAD_NOTE,
        QUOTED_NOTE,
        _MISSING_NOTE,
    ]
    return Table("Table 4: the same detections for each predictor", shown, rows, notes)


def search_table(results: Results, trials: int) -> Table:
    rows = []
    for dataset in results.in_set("main"):
        for name in ("kalman", *CLASSICAL):
            if not results.runs(f"{name}_searched", dataset):
                continue
            search = "kalman_noise" if name == "kalman" else name
            best = results.read(f"searches/{search}.json")[dataset]["best"]
            cells: dict[str, Cell] = {
                "Tracker": label(name),
                "HOTA at defaults": mean(results.runs(name, dataset), "HOTA"),
                "Best settings": ", ".join(map(_short, best.split())),
            }
            rows.append(
                results.row(f"{name}_searched", dataset, cells, results.title(dataset), name)
            )
    shown = columns("Tracker", "HOTA at defaults", "HOTA", "Δ HOTA", "HOTA check", "Best settings")
    notes = [
        f"Each search has {trials} trials on the tune half, of which the first is the defaults. "
        "MOT17's uses simulated boxes, since its real detector was trained on that half.",
        "Δ HOTA is against the defaults. Only the check half is unseen by the search.",
    ]
    return Table("Classical trackers after a search", shown, rows, notes)


def _short(option: str) -> str:
    key, _, value = option.partition("=")
    return f"{key.partition('.')[2]}={f'{float(value):.3g}' if '.' in value else value}"
