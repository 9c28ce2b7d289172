import pytest
from scipy.stats import norm

from spikingmot.evaluation.intervals import Interval
from spikingmot.reporting.paper.results import quoted
from spikingmot.reporting.paper.verdicts import (
    FAILS,
    HOLDS,
    NOISE,
    UNMEASURED,
    Lead,
    judge,
    lead_over_seeds,
)


def lead(sigmas):
    return sigmas and Lead("", lambda level: Interval(sigmas, *norm.interval(level, sigmas)))


@pytest.mark.parametrize(
    ("sigmas", "outcome"),
    [
        ([2.1, 5], HOLDS),
        ([1.9, 5], NOISE),
        ([-1.9], NOISE),
        ([-2.1], FAILS),
        ([-2.1, 5, 5], NOISE),  # one of three needs 2.39 standard errors
        ([-2.5, 5, 5], FAILS),
        ([5, None], UNMEASURED),
        ([], UNMEASURED),
    ],
)
def test_verdict(sigmas, outcome):
    assert judge("claim", list(map(lead, sigmas))).outcome == outcome


def test_the_interval_over_seeds_is_students():
    half_width = 2.776 * (2 / 3) ** 0.5  # four degrees of freedom, unit variances
    found = lead_over_seeds("", [4, 5, 6], [1, 2, 3]).interval(0.95)
    assert found == pytest.approx((3, 3 - half_width, 3 + half_width), abs=1e-3)


def test_the_quoted_figures_give_the_abstracts():
    ours, mamba = (quoted("1")[row, "sportsmot"] for row in ("spikingmot", "mambatrack"))
    assert (ours["Quoted HOTA"], quoted("1")["spikingmot", "dancetrack"]["Quoted HOTA"]) == (
        74.9,
        56.5,
    )
    assert 1 - ours["Quoted mJ"] / mamba["Quoted mJ"] == pytest.approx(0.867, abs=1e-3)
