"""Figures for subsets of sequences, and paired bootstrap intervals, from `metrics.json` alone."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from spikingmot.arrays import Floats
from spikingmot.errors import InputError

Metrics = Mapping[str, Any]  # the contents of one run's metrics.json


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def pooled_score(run: Metrics, metric: str = "HOTA", names: Iterable[str] | None = None) -> float:
    """A run's figure over the named sequences, or all of them, pooled as TrackEval does."""
    names = list(run["sequences"] if names is None else names)
    return float(_figures(run, metric, names, np.ones((1, len(names))))[0])


def paired_difference(
    runs_a: Sequence[Metrics],
    runs_b: Sequence[Metrics],
    metric: str = "HOTA",
    names: Iterable[str] | None = None,
    *,
    confidence: float = 0.95,
    resamples: int = 10_000,
    seed: int = 0,
) -> Interval:
    """Row a minus row b, each the mean of its runs (one per seed), with a percentile interval.

    Sequences are drawn with replacement, and every run is scored on the same draw.
    """
    every_run = [*runs_a, *runs_b]
    names = sorted({n for run in every_run for n in run["sequences"]} if names is None else names)
    count = len(names)
    if count < 2 or not runs_a or not runs_b:
        raise InputError("An interval needs at least two sequences, and a run in each row.")
    draws = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), resamples)
    weights = np.vstack([np.ones(count), draws])  # the first row is the split as it is
    a, b = (
        np.mean([_figures(run, metric, names, weights) for run in runs], axis=0)
        for runs in (runs_a, runs_b)
    )
    low, high = np.quantile((a - b)[1:], [(1 - confidence) / 2, (1 + confidence) / 2])
    return Interval(float(a[0] - b[0]), float(low), float(high))


def _figures(run: Metrics, metric: str, names: list[str], weights: Floats) -> Floats:
    """The metric for each row of `weights`, which says how often each sequence counts."""
    if missing := [name for name in names if name not in run["sequences"]]:
        raise InputError(f"A run has no scores for {', '.join(missing)}.")

    def total(key: str) -> Floats:
        counts = [run["sequences"][name]["counts"][key] for name in names]
        return weights @ np.reshape(counts, (len(names), -1))

    def percent(part: Floats, whole: Floats) -> Floats:
        return 100 * part / np.maximum(1, whole)

    truth, tracks, matches = total("truth_boxes"), total("track_boxes"), total("HOTA_TP")
    detection = percent(matches, truth + tracks - matches)
    association = percent(total("AssA_sum"), matches)
    figures = {
        "HOTA": np.sqrt(detection * association),
        "DetA": detection,
        "AssA": association,
        "MOTA": percent(2 * total("CLR_TP") - tracks - total("IDSW"), truth),
        "MOTP": percent(total("MOTP_sum"), total("CLR_TP")),
        "IDF1": percent(total("IDTP"), (truth + tracks) / 2),
        "IDSW": total("IDSW"),
    }
    if metric not in figures:
        raise InputError(f"Unknown metric {metric!r}. The choices are {', '.join(figures)}.")
    return figures[metric].mean(axis=1)  # over HOTA's thresholds
