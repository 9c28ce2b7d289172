"""Figures 1 and 5 of the paper."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from spikingmot.evaluation.intervals import Interval
from spikingmot.reporting.cells import difference, mean, values
from spikingmot.reporting.paper.benchmark_tables import detector_benchmarks
from spikingmot.reporting.paper.results import Results
from spikingmot.reporting.plots import new_figure

SUPPRESSION_BENCHMARK = "sportsmot_check"


def suppression_figure(results: Results) -> Figure:
    """Figure 1: MambaTrack, trained and run with only its largest activations."""
    names = (n for n in results.rows_on(SUPPRESSION_BENCHMARK) if n.startswith("mambatrack"))
    rows = [results.runs(name, SUPPRESSION_BENCHMARK) for name in names]
    rows.sort(key=lambda runs: -values(runs, "energy.activation_rate")[0])
    rates = [100 * np.mean(values(runs, "energy.activation_rate")) for runs in rows]
    figure = new_figure(13, 3.8)
    scores, gains, errors = figure.subplots(1, 3, sharex=True)
    for axes, path in ((scores, "HOTA"), (errors, "prediction_error")):
        for rate, runs in zip(rates, rows, strict=True):
            axes.plot([rate] * len(runs), values(runs, path), "o", color="C0", alpha=0.35)
        axes.plot(rates, [np.mean(values(runs, path)) for runs in rows], "s-", color="C0")
    for rate, runs in zip(rates[1:], rows[1:], strict=True):
        if gain := difference(runs, rows[0]):
            gains.errorbar(rate, gain.mean, _arms(gain), fmt="s", color="C0", capsize=4)
    gains.axhline(0, color="grey", linewidth=1)
    scores.set(ylabel="HOTA", title="Each seed, and their mean", xlim=(105, 0))
    gains.set(ylabel="Δ HOTA", title="Against full activation, with 95% intervals")
    errors.set(ylabel="Step error (lower is better)", title="Each seed, and their mean")
    for axes in (scores, gains, errors):
        axes.set_xlabel("Activation rate (%)")
    title = f"MambaTrack with suppressed activations, on {results.title(SUPPRESSION_BENCHMARK)}"
    figure.suptitle(title, parse_math=False)
    return figure


def detector_figure(results: Results) -> Figure:
    """Figure 5: SpikingMOT's gain over MambaTrack, for each detector at hand."""
    benchmarks = [b for b in detector_benchmarks(results) if results.runs("spikingmot", b)]
    benchmarks.sort(key=lambda benchmark: mean(results.runs("spikingmot", benchmark), "DetA") or 0)
    figure = new_figure(13, 1.4 + 0.45 * len(benchmarks))
    panels: list[Axes] = figure.subplots(1, 3, sharey=True)
    for axes, metric in zip(panels, ("HOTA", "IDF1", "MOTA"), strict=True):
        for place, benchmark in enumerate(benchmarks):
            ours, theirs = (results.runs(n, benchmark) for n in ("spikingmot", "mambatrack"))
            if gain := difference(ours, theirs, metric):
                axes.errorbar(gain.mean, place, xerr=_arms(gain), fmt="s", color="C0", capsize=4)
        axes.axvline(0, color="grey", linewidth=1)
        axes.set_xlabel(f"Δ {metric}")
    names = [
        f"{results.title(b)} (DetA {mean(results.runs('spikingmot', b), 'DetA'):.0f})"
        for b in benchmarks
    ]
    panels[0].set_yticks(range(len(benchmarks)), names, parse_math=False)
    figure.suptitle("SpikingMOT minus MambaTrack on the same boxes, with 95% intervals")
    return figure


def _arms(interval: Interval) -> list[list[float]]:
    return [[max(interval.mean - interval.low, 0)], [max(interval.high - interval.mean, 0)]]
