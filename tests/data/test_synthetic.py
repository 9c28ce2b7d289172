import numpy as np
import pytest

from spikingmot.boxes import overlapping_pairs, paired_iou, to_cxcywh
from spikingmot.data.crowd import generate_crowd
from spikingmot.data.mot_format import check_identities
from spikingmot.data.synthetic import Synthetic, generate_scene
from spikingmot.detectors.files import DetectionFiles


def test_scenes_follow_their_seed_and_split():
    def boxes(seed, split):
        return Synthetic(seed, 1, 1, length=20).sequences(split)[0].truth.boxes

    assert np.array_equal(boxes(0, "val"), boxes(0, "val"))
    assert not np.allclose(boxes(0, "val"), boxes(1, "val"))
    assert not np.allclose(boxes(0, "val"), boxes(0, "train"))


@pytest.mark.parametrize("objects", [1, 12, 1000])
def test_density_is_constant_and_objects_come_and_go(objects):
    scene = generate_scene(0, objects, length=60, fps=2)
    assert np.bincount(scene.truth.frames)[1:].tolist() == [objects] * 60
    assert scene.width * scene.height / objects == pytest.approx(92_160, rel=0.01)
    assert len(np.unique(scene.truth.ids)) > objects
    check_identities(scene.truth, scene.name)


def test_the_warps_are_the_true_camera_motion():
    still, moving = (generate_scene(3, 5, 40, camera=strength) for strength in (0, 1))
    ground, seen = (to_cxcywh(s.truth.boxes)[:, :2].reshape(40, 5, 2) for s in (still, moving))
    points = np.concatenate([ground, np.ones((40, 5, 1))], axis=2)
    pose = np.linalg.lstsq(points[0], seen[0])[0].T
    for frame in range(1, 40):
        pose = moving.warps[frame] @ np.vstack([pose, [0, 0, 1]])
        assert points[frame] @ pose.T == pytest.approx(seen[frame])
    assert np.abs(moving.warps[:, :, 2]).max() > 1


@pytest.mark.parametrize("seed", range(4))
def test_a_crowd_is_upright_and_moves_smoothly(seed):
    truth = generate_crowd(seed, 20, 100).truth
    check_identities(truth, "crowd")
    shapes = to_cxcywh(truth.boxes)
    assert 0.25 < np.median(shapes[:, 2] / shapes[:, 3]) < 0.6
    order = np.argsort(truth.ids, kind="stable")
    follows = (np.diff(truth.ids[order]) == 0) & (np.diff(truth.frames[order]) == 1)
    overlaps = paired_iou(truth.boxes, order[:-1][follows], truth.boxes, order[1:][follows])
    assert np.median(overlaps) > 0.75


def test_objects_cross_and_detections_are_imperfect():
    dataset = Synthetic(val_scenes=1)
    truth, (found,) = dataset.sequences("val")[0].truth, DetectionFiles().detect(dataset, "val")

    def best_overlaps(a, b):
        i, j = overlapping_pairs(a.boxes, a.frames, b.boxes, b.frames)
        best, overlaps = np.zeros(len(a)), paired_iou(a.boxes, i, b.boxes, j)
        np.maximum.at(best, i, np.where(overlaps < 1, overlaps, 0))  # not a box with itself
        return best

    assert best_overlaps(truth, truth).max() > 0.5
    assert 0.9 < (best_overlaps(truth, found) > 0.5).mean() < 0.99
    false = best_overlaps(found, truth) < 0.5
    assert found.scores[false].mean() < 0.5 < 0.8 < found.scores[~false].mean()
