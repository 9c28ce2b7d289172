import numpy as np
import pytest

from spikingmot.data.mot_format import check_identities
from spikingmot.data.sequence import BoxTable
from spikingmot.data.synthetic import generate_scene
from spikingmot.tracking.offline import fill_gaps, repair_identities


def walk(frames, identity, top=0, kind=1):
    """An object that moves 5 pixels a frame."""
    boxes = [[5 * n, top, 5 * n + 50, top + 100] for n in frames]
    return BoxTable.build(frames, boxes, identity, classes=kind)


def test_short_gaps_are_interpolated_and_long_ones_left():
    tracks = BoxTable.merge([walk([1, 5, 17], 1), walk([19], 2)])
    filled = fill_gaps(tracks, fps=10, max_gap_seconds=1)
    assert filled.frames.tolist() == [1, 2, 3, 4, 5, 17, 19]
    assert filled.ids.tolist() == [1, 1, 1, 1, 1, 1, 2]
    assert filled.boxes[:5] == pytest.approx(walk(range(1, 6), 1).boxes)


def test_an_id_passes_along_a_chain_of_breaks():
    pieces = [walk(range(start, start + 10), n) for n, start in ((9, 1), (4, 21), (6, 41))]
    assert set(repair_identities(BoxTable.merge(pieces), fps=30).ids) == {9}


@pytest.mark.parametrize(
    "other",
    [walk(range(21, 31), 2, top=900), walk(range(21, 31), 2, kind=2), walk(range(10, 20), 2)],
    ids=["far away", "another class", "at the same time"],
)
def test_different_objects_stay_apart(other):
    tracks = BoxTable.merge([walk(range(1, 11), 1), other])
    assert set(repair_identities(tracks, fps=30).ids) == {1, 2}


@pytest.mark.parametrize("seed", range(3))
def test_no_frame_gets_an_id_twice(seed):
    truth = generate_scene(seed, 20, 100).truth
    broken = BoxTable.build(truth.frames, truth.boxes, 100 * truth.ids + truth.frames // 20)
    broken = broken[np.random.default_rng(seed).random(len(truth)) < 0.7]
    repaired = fill_gaps(repair_identities(broken, 25), 25)
    check_identities(repaired, "repaired")
    assert len(np.unique(repaired.ids)) < len(np.unique(broken.ids)) / 3


def test_no_tracks():
    assert len(fill_gaps(repair_identities(walk([], 1), 30), 30)) == 0
