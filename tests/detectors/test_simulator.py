from dataclasses import replace

import numpy as np
import pytest

from spikingmot.boxes import is_proper
from spikingmot.data.dataset import Dataset
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.detectors.simulator import SimulatedDetector, Simulator
from spikingmot.detectors.simulator_evidence import explain, largest_overlap
from spikingmot.errors import InputError

LENGTH, WALKERS = 500, 10
SIDES = np.array([40, 100, 40, 100])
SPREAD, PERSISTENCE = 0.03, 0.8
MISS_BEGINS, MISS_ENDS = 0.02, 0.2


def walkers(name="walkers"):
    """Objects that never meet, in rows of a (LENGTH, WALKERS) grid."""
    frames, ids = np.indices((LENGTH, WALKERS)).reshape(2, -1)
    boxes = np.column_stack([frames, 300 * ids] * 2) + np.array([0, 0, 40, 100])
    return Sequence(name, LENGTH, 30, 2000, 3000, BoxTable.build(frames + 1, boxes, ids))


def known_detector(sequence):
    """Autoregressive errors, misses that come in runs, and one false box that lasts 50 frames."""
    rng = np.random.default_rng(0)
    errors = rng.normal(0, SPREAD, (LENGTH, WALKERS, 4))
    missed = np.zeros((LENGTH, WALKERS), bool)
    for frame in range(1, LENGTH):
        errors[frame] = (
            PERSISTENCE * errors[frame - 1] + (1 - PERSISTENCE**2) ** 0.5 * errors[frame]
        )
        missed[frame] = rng.random(WALKERS) < np.where(
            missed[frame - 1], 1 - MISS_ENDS, MISS_BEGINS
        )
    truth = sequence.truth
    boxes = truth.boxes + errors.reshape(-1, 4) * SIDES
    found = BoxTable.build(truth.frames, boxes, scores=rng.uniform(0.6, 0.9, len(truth)))
    false = BoxTable.build(range(100, 150), [[1500, 0, 1540, 100]] * 50, scores=0.3)
    return BoxTable.merge([found[~missed.ravel()], false])


def error_grid(sequence, detections):
    own = detections[detections.ids != NO_ID]
    grid = np.full((LENGTH, WALKERS, 4), np.nan)
    grid[own.frames - 1, own.ids] = own.boxes
    return (grid - sequence.truth.boxes.reshape(grid.shape)) / SIDES


@pytest.fixture(scope="module")
def simulator():
    return Simulator.fit([walkers()], [known_detector(walkers())], steps=250)


def test_recovers_a_known_detector(simulator):
    scene = walkers()
    tables = simulator.simulate([scene.objects] * 30, np.random.default_rng(1))
    errors = np.stack([error_grid(scene, table) for table in tables])
    missed = np.isnan(errors[..., 0])
    assert np.nanstd(errors) == pytest.approx(SPREAD, rel=0.2)
    correlation = np.nanmean(errors[:, 1:] * errors[:, :-1]) / np.nanvar(errors)
    assert correlation == pytest.approx(PERSISTENCE, abs=0.08)
    assert missed.mean() == pytest.approx(MISS_BEGINS / (MISS_BEGINS + MISS_ENDS), rel=0.35)
    assert missed[:, 1:][missed[:, :-1]].mean() == pytest.approx(1 - MISS_ENDS, abs=0.1)
    merged = BoxTable.merge(tables)
    assert (merged.scores == 0.3).sum() / 30 == pytest.approx(50, rel=0.5)
    assert merged.scores[merged.ids != NO_ID].mean() == pytest.approx(0.75, abs=0.02)


def test_severity_grades_errors_and_misses(simulator):
    scene = walkers()
    tables = simulator.simulate([scene.objects] * 3, np.random.default_rng(0), [0, 1, 2])
    perfect, real, worse = (error_grid(scene, table) for table in tables)
    assert np.all(perfect == 0)
    assert len(tables[0]) == len(scene.objects)
    assert np.nanstd(worse) == pytest.approx(2 * np.nanstd(real), rel=0.2)
    assert np.isnan(worse).mean() > 1.3 * np.isnan(real).mean()
    with pytest.raises(InputError, match="severity"):
        simulator.simulate([scene.objects], np.random.default_rng(0), -1)


def test_any_scene_gives_proper_sorted_suppressed_boxes(simulator):
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 50, (400, 2))
    boxes = np.hstack([corners, corners + np.exp(rng.uniform(-2, 6, (400, 2)))])
    jumble = BoxTable.build(np.arange(400) // 20 * 3 + 5, boxes, np.arange(400) % 20 * 1000)
    empty, table = simulator.simulate([jumble[:0], jumble], rng, severity=5)
    assert len(empty) == 0
    assert len(table) > 0
    assert is_proper(table.boxes).all()
    assert np.all(np.diff(table.frames) >= 0)
    assert largest_overlap(table).max() <= 0.5
    assert len(simulator.simulate([jumble[:0]], rng)[0]) == 0


def test_a_saved_simulator_gives_the_same_boxes(simulator, tmp_path):
    simulator.save(tmp_path / "saved")
    before, after = (
        each.simulate([walkers().objects], np.random.default_rng(3))[0]
        for each in (simulator, Simulator.load(tmp_path / "saved"))
    )
    np.testing.assert_array_equal(before.boxes, after.boxes)
    (tmp_path / "saved").write_bytes((tmp_path / "saved").read_bytes()[:500])
    with pytest.raises(InputError, match="not a saved simulator"):
        Simulator.load(tmp_path / "saved")


def test_boxes_without_scores_give_none():
    real = known_detector(walkers())
    unscored = replace(real, scores=np.full(len(real), -1.0))
    fitted = Simulator.fit([walkers()], [unscored], steps=20)
    assert set(fitted.simulate([walkers().objects], np.random.default_rng(0))[0].scores) == {-1}


def test_each_real_box_gets_one_explanation():
    truth = BoxTable.build([1, 1], [[0, 0, 10, 10], [50, 0, 60, 10]], [1, 2], scores=[1, 0])
    boxes = [[0, 0, 10, 10.5], [0, 0, 10, 11], [50, 0, 60, 10], [90, 0, 99, 10]]
    detections = BoxTable.build([1] * 4, boxes, scores=[0.2, 0.9, 0.9, 0.9])
    matches, clutter = explain(Sequence("one", 1, 30, 100, 100, truth), detections)
    assert matches.tolist() == [[1, 0]]
    assert clutter.tolist() == [False, False, False, True]


def test_detections_of_other_footage_are_refused():
    real = known_detector(walkers())
    with pytest.raises(InputError, match="belong to these sequences"):
        Simulator.fit([walkers()], [replace(real, boxes=real.boxes + 1e5)])


def test_the_detector_fits_once_and_on_tune_alone(simulator, tmp_path, monkeypatch):
    class Walkers(Dataset):
        name = "walkers"

        def load(self, split):
            return [walkers(f"{split}-a"), walkers(f"{split}-b")]

        def detections(self, sequence, source=None):
            return known_detector(sequence)

    fitted_on = []

    def fit(sequences, detections):
        fitted_on.append([sequence.name for sequence in sequences])
        return simulator

    monkeypatch.setenv("SPIKINGMOT_DATA", str(tmp_path))
    monkeypatch.setattr(Simulator, "fit", fit)
    first, again, other = (SimulatedDetector(seed=s).detect(Walkers(), "train") for s in (0, 0, 1))
    assert fitted_on == [["val-a"]]
    assert set(first[0].ids) == {NO_ID}
    assert np.array_equal(first[1].boxes, again[1].boxes)
    assert not np.array_equal(first[1].boxes, other[1].boxes)
