"""The paper's claims, each as the differences that it needs."""

from collections.abc import Iterable
from statistics import fmean

from spikingmot.evaluation.intervals import Interval, Metrics, paired_difference
from spikingmot.reporting.cells import values
from spikingmot.reporting.paper.ablation_tables import energy_per_track
from spikingmot.reporting.paper.benchmark_tables import LEARNED, detector_benchmarks
from spikingmot.reporting.paper.figures import SUPPRESSION_BENCHMARK
from spikingmot.reporting.paper.results import Results, label
from spikingmot.reporting.paper.verdicts import (
    FAILS,
    HOLDS,
    UNMEASURED,
    Lead,
    Verdict,
    judge,
    lead_over_seeds,
)

OURS = "spikingmot"
_DATASETS = ("dancetrack", "sportsmot", "mot17")
_ROUNDING = 0.5  # the paper gives its 72% as a whole number


def verdicts(results: Results) -> dict[str, list[Verdict]]:
    return {
        "Accuracy": _accuracy(results),
        "Cost": _cost(results),
        "Sparsity": _sparsity(results),
        "Design": _design(results),
        "Detectors and behaviour": _behaviour(results),
    }


def _leads(
    results: Results,
    row: str,
    rivals: Iterable[str],
    benchmarks: Iterable[str] = ("sportsmot",),
    metric: str = "HOTA",
) -> list[Lead | None]:
    """The lead of `row` over each rival on each benchmark."""
    return [
        _lead(
            f"{metric} of {label(row)} − {label(rival)}, {results.title(benchmark)}",
            results.runs(row, benchmark),
            results.runs(rival, benchmark),
            metric,
        )
        for benchmark in benchmarks
        for rival in rivals
    ]


def _lead(
    name: str, ahead: list[Metrics], behind: list[Metrics], metric: str, scale: float = 1
) -> Lead | None:
    if not ahead or not behind or len(ahead[0]["sequences"]) < 2:
        return None

    def interval(confidence: float) -> Interval:
        found = paired_difference(ahead, behind, metric, confidence=confidence)
        return Interval(*(scale * value for value in found))

    return Lead(name, interval)


def _accuracy(results: Results) -> list[Verdict]:
    table1, table2 = ("bytetrack", "ocsort", *LEARNED), ("bytetrack", "ocsort", "mambatrack")
    best = [
        judge(
            f"SpikingMOT has the best HOTA on {results.title(dataset)}",
            _leads(results, OURS, rivals, [dataset]),
        )
        for dataset, rivals in {
            "dancetrack": table1,
            "sportsmot": table1,
            "seadronessee": table2,
        }.items()
    ]
    ahead = [
        judge(
            f"It beats {name} on {results.title(dataset)}", _leads(results, OURS, [row], [dataset])
        )
        for row, name in {"mambatrack": "MambaTrack", "kalman": "the Kalman filter"}.items()
        for dataset in _DATASETS
    ]
    searched = judge(
        "Learned motion beats a filter, even one with searched noise",
        _leads(results, OURS, ["kalman_searched"], _DATASETS[:2]),
    )
    absolute = Verdict(
        "It scores 56.5 HOTA on DanceTrack and 74.9 on SportsMOT",
        UNMEASURED,
        ["Those figures need the paper's detections and, it seems, the hidden test splits."],
    )
    return [*best, *ahead, searched, absolute]


def _cost(results: Results) -> list[Verdict]:
    costs = {name: cost for name, (_, cost) in results.costs().items()}
    ours, mamba = costs[OURS], costs["mambatrack"]
    fewer = 100 * (1 - ours["params"] / mamba["params"])
    less = 100 * (1 - energy_per_track(ours) / energy_per_track(mamba))
    by_spikes = 100 * (1 - ours["energy_mj"] / ours["energy"]["dense_energy_mj"])
    as_dense = ours["energy"]["dense_energy_mj"] / ours["energy"]["tracks"]
    without_spikes = 100 * (1 - as_dense / energy_per_track(mamba))
    kalman = fmean(map(energy_per_track, results.runs("kalman", "dancetrack")))
    return [
        Verdict(
            "It has 72% fewer parameters than MambaTrack",
            HOLDS if fewer >= 72 - _ROUNDING else FAILS,
            [
                f"{fewer:.1f}% fewer at size=paper",
                "This is by construction: both widths are chosen to give the paper's counts",
            ],
        ),
        Verdict(
            "It uses 86.7% less energy than MambaTrack",
            HOLDS if less >= 86.7 else FAILS,
            [
                f"{less:.1f}% less at size=paper, per track",
                f"With dense activations the same network would use {without_spikes:.1f}% less",
                f"Spikes save {by_spikes:.1f}% against that twin",
                f"It uses {energy_per_track(ours) / kalman:,.0f} times the Kalman filter's energy",
            ],
        ),
    ]


def _sparsity(results: Results) -> list[Verdict]:
    sparse, half = ("dense_dropout", "dense_l1", "dense_topk"), [SUPPRESSION_BENCHMARK]
    moderate = ("mambatrack_75", "mambatrack_50")
    return [
        judge(
            "Moderate suppression of activations improves MambaTrack (Figure 1)",
            [lead for row in moderate for lead in _leads(results, row, ["mambatrack"], half)],
        ),
        judge(
            "Dropout, L1 and top-k each beat the dense network (Table 3a)",
            [lead for row in sparse for lead in _leads(results, row, ["dense"])],
        ),
        judge(
            "SpikingMOT beats the dense network and its sparse forms (Table 3a)",
            _leads(results, OURS, ["dense", *sparse]),
        ),
    ]


def _design(results: Results) -> list[Verdict]:
    claims = {
        "Spikes help (Table 3b)": ("spike", ["dense"]),
        "Decomposition helps (Table 3b)": ("spike_decomposition", ["spike"]),
        "Calibration helps (Table 3b)": (OURS, ["spike_decomposition"]),
        "Eight bases are best (Table 3c)": (OURS, ["spike", "bases_4", "bases_16", "bases_32"]),
        "LIF is the best neuron (Table 3d)": (OURS, ["neuron_if", "neuron_plif", "neuron_alif"]),
    }
    timesteps = judge(
        f"One timestep beats four on {results.title('dancetrack')} (Table 1)",
        _leads(results, OURS, ["spikingmot_4x1"], ["dancetrack"]),
    )
    return [*(judge(claim, _leads(results, *rows)) for claim, rows in claims.items()), timesteps]


def _behaviour(results: Results) -> list[Verdict]:
    rivals = ("kalman", "mambatrack")
    at_hand = [b for b in detector_benchmarks(results) if results.runs(OURS, b)]
    good, bad = "sportsmot_severity1", "sportsmot_severity3"
    # (ours − Mamba) on good boxes minus the same on bad ones, as a difference of two means.
    growth = _lead(
        "HOTA gain over MambaTrack at severity 1 − that at severity 3",
        results.runs(OURS, good) + results.runs("mambatrack", bad),
        results.runs(OURS, bad) + results.runs("mambatrack", good),
        "HOTA",
        scale=2,
    )
    graded = all(results.runs(row, b) for row in (OURS, "mambatrack") for b in (good, bad))
    looks = results.read("influence.json")

    def over_seeds(name: str, key: str, ahead: str, behind: str) -> Lead | None:
        figures = (values(looks[row], key) for row in (ahead, behind))
        return lead_over_seeds(f"{name}, {label(ahead)} − {label(behind)}", *figures)

    return [
        *(
            judge(
                f"It beats {name} in IDF1 with every detector (Table 4)",
                _leads(results, OURS, [rival], at_hand, "IDF1"),
            )
            for rival, name in zip(rivals, ("the Kalman filter", "MambaTrack"), strict=True)
        ),
        judge("Its gain grows as the detector improves (Figure 5)", [growth if graded else None]),
        judge(
            "It switches identities less often (Figure 4)",
            [lead for r in rivals for lead in _leads(results, r, [OURS], _DATASETS[:2], "IDSW")],
        ),
        judge(
            "Its use of history is sparse, yet not myopic (Figure 6)",
            [
                over_seeds("Frames that matter", "effective_frames", "mambatrack", OURS),
                over_seeds("% of influence older than two frames", "older_percent", OURS, "lstm"),
            ],
        ),
    ]
