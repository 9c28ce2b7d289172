"""Table 5: SpikingMOT+ against the other trackers, its dense twin, and how it travels."""

from spikingmot.evaluation.intervals import paired_difference
from spikingmot.reporting.cells import columns, mean
from spikingmot.reporting.paper.benchmark_tables import CLASSICAL, SPREAD_NOTE
from spikingmot.reporting.paper.results import Results
from spikingmot.reporting.table import Cell, Row, Table

DATASETS = ("dancetrack", "sportsmot", "mot17")
_SEARCHED = tuple(f"{name}_searched" for name in (*CLASSICAL, "kalman"))
_PLUS = ("plus_default", "plus", "plus_camera", "plus_filled", "plus_repaired")
_ABLATIONS = ("brief", "brief_dense", "brief_alone", "brief_unrepaired")
# The best published HOTA from boxes alone. Each method has its own detections.
_QUOTED = {
    "dancetrack": {"C-TWiX, validation split": 60.4, "TDLP, test split": 67.8},
    "sportsmot": {"TDLP, test split": 74.8},
    "mot17": {"BoT-SORT with camera motion, second halves": 69.1},
}


def association_tables(results: Results) -> dict[str, Table]:
    return {
        "table5": _main(results),
        "table5_ablation": _ablation(results),
        "table5_held_out": _held_out(results),
    }


def best(results: Results, names: tuple[str, ...], benchmark: str, figure: str = "HOTA") -> str:
    return max(names, key=lambda name: mean(results.runs(name, benchmark), figure) or 0)


def _main(results: Results) -> Table:
    rows = []
    for dataset in DATASETS:
        rival = best(results, _SEARCHED, dataset, "check.HOTA")
        theirs = results.runs(rival, dataset)
        for name in (*CLASSICAL, "botsort_camera", rival, "mambatrack", "spikingmot", *_PLUS):
            if runs := results.runs(name, dataset):
                check, cells = runs[0]["check_sequences"], dict[str, Cell]()
                if theirs and name != rival and len(check) > 1:
                    cells["Δ HOTA check"] = paired_difference(runs, theirs, "HOTA", check)
                rows.append(results.row(name, dataset, cells, results.title(dataset), rival))
        for name, hota in _QUOTED[dataset].items():
            rows.append(Row({"Tracker": name, "Quoted HOTA": hota}, results.title(dataset)))
    shown = columns(
        *("Tracker", "HOTA", "Δ HOTA", "HOTA check", "Δ HOTA check", "AssA", "IDF1", "MOTA"),
        *("Params", "mJ/frame", "Frames/s", "Quoted HOTA"),
    )
    notes = [
        "From boxes and scores alone, and online, unless a row says otherwise. Each Δ is against "
        "the searched row: of five classical trackers searched on the tune half, the one that does "
        "best on the check half. MambaTrack and SpikingMOT have no search of their own.",
        "SpikingMOT+ trains on simulated detections over the train splits and generated scenes. "
        "The simulators were fitted on the tune halves, so only the check half is wholly unseen.",
        "Energy covers the predictor and, for SpikingMOT+, the pair network with its features. "
        "Frames/s is for all sequences together, through torch, on a busy machine: "
        "`docs/performance.md` times one stream.",
        SPREAD_NOTE,
        "Quoted figures come from the methods' repositories and use their own detections.",
    ]
    return Table("Table 5: learned association", shown, rows, notes)


def _ablation(results: Results) -> Table:
    names = ("kalman_searched", *_ABLATIONS, "plus")
    rows = [results.row(name, "dancetrack", {}, rival="brief") for name in names]
    shown = columns("Tracker", "HOTA", "Δ HOTA", "HOTA check", "Params", "mJ/frame", "Spike rate %")
    notes = [
        "The brief networks train from nothing with `+recipe=brief`, and differ in one thing. "
        "Δ HOTA is against the first of them. SpikingMOT+ has the same shape, but trains for "
        "longer, and begins from `default`, which has seen the other datasets too.",
        SPREAD_NOTE,
    ]
    return Table(
        f"Table 5: spikes and training, on {results.title('dancetrack')}", shown, rows, notes
    )


def _held_out(results: Results) -> Table:
    rows = []
    for benchmark in (*DATASETS, "mot17_yolov10"):
        rival = best(results, CLASSICAL, benchmark)
        for name in (rival, "plus_held_out", "plus_default"):
            if results.runs(name, benchmark):
                rows.append(results.row(name, benchmark, {}, results.title(benchmark), rival))
    notes = [
        "The held-out networks follow the recipe of `default`, for fewer steps, without that "
        "dataset's scenes or simulated detectors. Δ HOTA is against the best classical tracker at "
        "its defaults.",
        SPREAD_NOTE,
    ]
    shown = columns("Tracker", "HOTA", "Δ HOTA", "DetA", "AssA")
    return Table("Table 5: on a dataset left out of training", shown, rows, notes)
