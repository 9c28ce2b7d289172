import math

import numpy as np
import pytest

from spikingmot import boxes


def random_boxes(rng, count, view=1000):
    return boxes.from_ltwh(
        np.hstack([rng.uniform(0, view, (count, 2)), rng.uniform(5, 200, (count, 2))])
    )


def test_formats_by_hand():
    corners = np.array([[10.0, 20, 40, 100]])
    assert boxes.to_ltwh(corners).tolist() == [[10, 20, 30, 80]]
    assert boxes.to_cxcywh(corners).tolist() == [[25, 60, 30, 80]]
    assert boxes.from_ltwh(np.array([10, 20, 30, 80])).tolist() == [10, 20, 40, 100]
    assert boxes.from_cxcywh(np.array([25, 60, 30, 80])).tolist() == [10, 20, 40, 100]


def test_displacement_by_hand():
    # The centre goes from (10, 20) to (15, 10); the width doubles and the height halves.
    step = boxes.displacement(np.array([[0.0, 0, 20, 40]]), np.array([[-5.0, 0, 35, 20]]))
    assert step[0] == pytest.approx([5 / 20, -10 / 40, math.log(2), -math.log(2)])


def test_displace_undoes_displacement():
    rng = np.random.default_rng(0)
    start, end = random_boxes(rng, 50), random_boxes(rng, 50)
    assert boxes.displace(start, boxes.displacement(start, end)) == pytest.approx(end)


def test_iou_by_hand():
    a = np.array([[0.0, 0, 2, 2]])
    b = np.array([[1.0, 1, 3, 3], [2, 0, 4, 2], [0, 0, 2, 2], [3, 3, 5, 5]])
    assert boxes.paired_iou(a, np.zeros(4, int), b, np.arange(4)) == pytest.approx([1 / 7, 0, 1, 0])


def test_warp_by_hand():
    zoom_and_shift = np.array([[[2.0, 0, 5], [0, 2, -5]]])
    warped = boxes.warp_boxes(np.array([[10.0, 20, 30, 60]]), zoom_and_shift)
    assert warped.tolist() == [[25, 35, 65, 115]]


@pytest.mark.parametrize("edge", range(4))
@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf, 1e300])
def test_a_box_with_any_wild_edge_is_improper(edge, value):
    pair = np.array([[0.0, 0, 10, 10]] * 2)
    pair[1, edge] = value
    assert boxes.is_proper(pair).tolist() == [True, False]


@pytest.mark.parametrize(("count", "view"), [(0, 1), (1, 1), (30, 500), (600, 2000), (300, 10)])
def test_overlapping_pairs_equal_brute_force(count, view):
    rng = np.random.default_rng(count)
    a, b = random_boxes(rng, count + 3, view), random_boxes(rng, count, view)
    groups_a, groups_b = rng.integers(4, size=len(a)), np.sort(rng.integers(3, size=count))
    touching = ((a[:, None, :2] < b[:, 2:]) & (a[:, None, 2:] > b[:, :2])).all(axis=2)
    expected = np.argwhere(touching & (groups_a[:, None] == groups_b)).tolist()
    found = np.stack(boxes.overlapping_pairs(a, groups_a, b, groups_b), axis=1).tolist()
    assert sorted(found) == expected
