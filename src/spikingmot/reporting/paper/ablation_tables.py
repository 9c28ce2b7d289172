"""Tables 3a to 3d, and the energy at the paper's size."""

from spikingmot.evaluation.intervals import Metrics
from spikingmot.reporting.cells import columns, mean
from spikingmot.reporting.paper.benchmark_tables import QUOTED_NOTE, SPREAD_NOTE
from spikingmot.reporting.paper.results import Results, label, quoted
from spikingmot.reporting.table import Cell, Row, Table

_SPARSE = "mJ, zeros free"
_QUOTED = ("Quoted HOTA", "Quoted MOTA")
# Each table's title, SpikingMOT's name in it, and its own columns.
_ABLATIONS = {
    "3a": ("sparse ANN alternatives", "SpikingMOT", ("Active %", "mJ/frame", _SPARSE, *_QUOTED)),
    "3b": ("core components", "Spikes, decomposition and calibration", ("Params", *_QUOTED)),
    "3c": (
        "number of bases",
        "K=8",
        ("mJ/frame", "Spike rate %", "Quoted HOTA", "Quoted mJ", "Quoted spike rate %"),
    ),
    "3d": ("neuron types", "LIF", ("mJ/frame", "Spike rate %", *_QUOTED)),
}


def ablation_tables(results: Results) -> dict[str, Table]:
    tables = {}
    for number, (title, own_name, extra) in _ABLATIONS.items():
        rows = []
        for (name, benchmark), paper in quoted(number).items():
            cells: dict[str, Cell] = {
                "Tracker": own_name if name == "spikingmot" else label(name),
                _SPARSE: mean(results.runs(name, benchmark), "energy.sparse_energy_mj"),
            }
            rows.append(results.row(name, benchmark, paper | cells, rival="spikingmot"))
        shown = columns("Tracker", "HOTA", "Δ HOTA", "HOTA check", "MOTA", "Step error", *extra)
        notes = [f"Δ HOTA is against the row “{own_name}”.", SPREAD_NOTE, QUOTED_NOTE]
        if _SPARSE in shown:
            notes.insert(
                1,
                "Active % is the measured share of units that are not zero. The three sparse "
                f"networks are set to about SpikingMOT's. “{_SPARSE}” skips their zero inputs.",
            )
        heading = f"Table {number}: {title}, on {results.title('sportsmot')}"
        tables[f"table{number}"] = Table(heading, shown, rows, notes)
    return tables


def energy_per_track(cost: Metrics) -> float:
    """Trackers keep slightly different numbers of tracks, which should not enter a ratio."""
    return cost["energy_mj"] / cost["energy"]["tracks"]


def energy_table(results: Results) -> Table:
    costs = results.costs()
    mamba = costs["mambatrack"][1]
    rows = []
    for name, (path, cost) in sorted(costs.items(), key=lambda item: -item[1][1]["energy_mj"]):
        counts, paper = cost["energy"], quoted("1").get((name, "sportsmot"), {})
        cells: dict[str, Cell] = {
            "Tracker": label(name),
            "Params": cost["params"],
            "Steps trained": cost["steps"],
            "Tracks": counts["tracks"],
            "MACs": counts["macs"],
            "SOPs": counts["sops"],
            "Neuron updates": counts["neuron_updates"],
            "Spike rate %": mean([cost], "spike_rate", 100),
            "mJ/frame": cost["energy_mj"],
            _SPARSE: counts["sparse_energy_mj"],
            "% of MambaTrack's params": 100 * cost["params"] / mamba["params"],
            "% of MambaTrack's energy": 100 * energy_per_track(cost) / energy_per_track(mamba),
            "% of dense twin's energy": 100 * cost["energy_mj"] / counts["dense_energy_mj"],
        }
        rows.append(Row(paper | cells, sources=(path,)))
    if kalman := results.runs("kalman", "dancetrack"):
        share = 100 * energy_per_track(kalman[0]) / energy_per_track(mamba)
        counts = kalman[0]["energy"]
        cells = {"Tracks": counts["tracks"], "MACs": counts["macs"]}
        rows.append(
            results.row("kalman", "dancetrack", cells | {"% of MambaTrack's energy": share})
        )
    counted = dict.fromkeys(["Steps trained", "MACs", "SOPs", "Neuron updates"], ",.0f")
    shares = ["% of MambaTrack's params", "% of MambaTrack's energy", "% of dense twin's energy"]
    shown = {
        **columns("Tracker", "Params"),
        "Tracks": ".1f",
        **counted,
        **columns("Spike rate %", "mJ/frame", _SPARSE),
        **dict.fromkeys(shares, ".3g"),
        **columns("Quoted M params", "Quoted mJ"),
    }
    notes = [
        "An estimate for the predictor alone: 4.6 pJ a multiply-accumulate (MAC) and "
        "0.9 pJ a synaptic operation (SOP) or neuron update. Counts are for one frame, over "
        f"{mamba['energy']['frames']} frames of tracking on {results.title('dancetrack')}.",
        "The energy against MambaTrack is taken per track. The dense twin is the same network with "
        "real activations, so that ratio is what spiking itself saves.",
        "A dense network's count does not depend on its weights, so it is left untrained; only its "
        f"“{_SPARSE}” would change. A spiking network's does, and longer training may move it.",
        "The paper's millijoules depend on a track count that it does not give: compare ratios.",
    ]
    return Table("Energy at size=paper", shown, rows, notes)
