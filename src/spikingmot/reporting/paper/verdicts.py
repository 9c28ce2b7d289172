"""The rule that turns intervals into a verdict."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from spikingmot.evaluation.intervals import Interval
from spikingmot.reporting.table import show

HOLDS, FAILS = "holds", "does not hold"
NOISE, UNMEASURED = "cannot be told from noise", "not measured"
CONFIDENCE = 0.95


class Lead(NamedTuple):
    """A difference that a claim needs to be above zero."""

    name: str
    interval: Callable[[float], Interval]  # at a given confidence


class Verdict(NamedTuple):
    claim: str
    outcome: str
    evidence: list[str]


def judge(claim: str, leads: Sequence[Lead | None]) -> Verdict:
    """A claim holds if every lead's interval is above zero, and fails if one is below.

    Among many leads one would fall below by chance, so failing takes Bonferroni's wider interval.
    """
    known = [lead for lead in leads if lead is not None]
    if not leads or len(known) < len(leads):
        return Verdict(claim, UNMEASURED, ["Its runs are missing: the tables say what they need."])
    intervals = [lead.interval(CONFIDENCE) for lead in known]
    strict = 1 - (1 - CONFIDENCE) / len(known)
    behind = (lead for lead, found in zip(known, intervals, strict=True) if found.high < 0)
    if any(lead.interval(strict).high < 0 for lead in behind):
        outcome = FAILS
    else:
        outcome = HOLDS if all(found.low > 0 for found in intervals) else NOISE
    evidence = [f"{lead.name}: {show(i, '.2f')}" for lead, i in zip(known, intervals, strict=True)]
    return Verdict(claim, outcome, evidence)


def lead_over_seeds(name: str, ahead: list[float], behind: list[float]) -> Lead | None:
    """With Welch's interval, for a figure that has no value for each sequence."""
    if min(len(ahead), len(behind)) < 2:
        return None
    gap = float(np.mean(ahead) - np.mean(behind))
    test = stats.ttest_ind(ahead, behind, equal_var=False)
    return Lead(name, lambda level: Interval(gap, *test.confidence_interval(level)))
