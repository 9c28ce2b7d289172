import math

import numpy as np
import pytest
import torch

from spikingmot import Tracker
from spikingmot.data.synthetic import generate_scene, noisy_detections
from spikingmot.evaluation.energy import count_operations
from spikingmot.predictors.runtime import OnnxRunner
from spikingmot.predictors.torch_runtime import TorchRunner
from spikingmot.tracking.model import SHIPPED, SHIPPED_FOLDER
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.pairs import scene
from spikingmot.tracking.pairs.association import _weigh
from spikingmot.tracking.pairs.candidates import FAR_TRACKS, NEW, rival_groups
from spikingmot.tracking.pairs.features import FEATURE_MACS, FEATURES
from spikingmot.tracking.pairs.network import PairNetwork, Rivalry
from spikingmot.tracking.tracker import track_table
from spikingmot.training.pairs import load_network


@pytest.fixture
def calls(monkeypatch):
    """The inputs of every call of an exported network."""
    seen, call = [], OnnxRunner.__call__
    monkeypatch.setattr(OnnxRunner, "__call__", lambda s, i: seen.append(i) or call(s, i))
    return seen


def test_surroundings_by_hand():
    back, front = [0.0, 0, 10, 20], [5, 10, 15, 30]
    around = scene.surroundings(np.array([back, front]), np.array([0.5, 0.9]), np.zeros(2, int))
    assert around[:, at.BEHIND].tolist() == [0.25, 0]
    assert around[:, at.IN_FRONT].tolist() == [0, 0.25 * 0.5 / 0.6]  # the one behind may be false
    assert around[:, at.OCCLUDER_SIDE].tolist() == [0.5, 0]
    assert around[:, at.ENCLOSED].tolist() == [0.25, 0]
    assert around[:, at.OUTSCORED] == pytest.approx([0.25 * 0.4, 0])
    assert around[:, at.DUPLICATION] == pytest.approx([50 / 350, 0])


def test_the_scenes_motion_is_that_of_a_panning_camera():
    before = np.array([[0.0, 0, 50, 100], [200, 0, 220, 40], [400, 50, 480, 210]])
    references = np.repeat(before[:, None], at.REFERENCES, axis=1)
    scenes, life = scene.new_scenes(np.array([25.0])), np.zeros((3, 5), int)
    after = before + np.array([7, -2, 7, -2])
    scene.measure_motion(scenes, life, references, after, np.arange(3), np.full(3, 0.8))
    assert scenes[0, [at.SHIFT, at.SHIFT + 1, at.STATURE]] == pytest.approx([7, -2, 0])


def test_rival_groups_by_hand():
    groups = rival_groups(np.array([1, 0, 1, NEW, NEW]), np.array([0, 0, 1, 1, 2]), 2)
    assert groups.tolist() == [[0, 1], [2, 1], [0, 5], [6, 5], [8, 9]]


def test_rivalry_by_hand():
    rivalry = Rivalry(2)
    with torch.no_grad():
        rivalry.opinion.weight[:] = torch.tensor([math.log(2), 0])
        rivalry.message.weight[:] = torch.eye(2)
        rivalry.opinion.bias[:] = rivalry.message.bias[:] = 0
    # One track with two detections: odds of 2 and 4, beside 1 for none.
    heard, _ = rivalry(torch.tensor([[1.0, 3], [2, 3]]), torch.tensor([0, 1, 0, 3]))
    assert heard.flatten().tolist() == pytest.approx([4 / 7 * 2, 0, 2 / 7 * 1, 0])


def test_features_ignore_where_the_scene_is_and_how_large(calls):
    table = noisy_detections(generate_scene(0, 8, 30), 0)
    plain = track_table(Tracker(), table)
    table.boxes[:] = table.boxes * 4 + 1024
    assert track_table(Tracker(), table).ids.tolist() == plain.ids.tolist()
    for first, second in zip(calls[: len(calls) // 2], calls[len(calls) // 2 :], strict=True):
        np.testing.assert_allclose(first["features"], second["features"], atol=1e-3)


def test_a_lone_confident_box_on_its_track_needs_no_network(calls):
    tracker = Tracker()
    for score in [0.9] * 40 + [0.5]:
        assert tracker.update([[0, 0, 50, 100]], [score]).tolist() == [1]
    assert len(calls) == 16 + 1  # until the track is half a second old, and for the faint box


def test_a_pile_of_boxes_has_few_pairs_and_tame_features(calls):
    rng, tracker = np.random.default_rng(0), Tracker()
    for _ in range(5):
        tracker.update(rng.normal([0, 0, 100, 200], 20, (200, 4)), rng.random(200))
    assert max(len(call["groups"]) for call in calls) <= 200 * (FAR_TRACKS + 1)
    assert max(np.abs(call["features"]).max() for call in calls) < 10


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_export_is_its_shipped_weights(name, calls):
    track_table(Tracker(name), noisy_detections(generate_scene(1, 40, 20), 1))
    inputs, folder = calls[-1], SHIPPED_FOLDER / name
    exported = OnnxRunner(folder / "association.onnx")(inputs)["logits"]
    trained = TorchRunner(load_network(folder / "association.pt"), ["logits"])(inputs)["logits"]
    assert np.isclose(exported, trained, atol=1e-3).mean() > 0.98  # a spike may round either way


def test_only_the_first_layer_and_the_features_need_multiplying():
    network = PairNetwork(width=4, rounds=0)
    with torch.no_grad():
        for layer, spikes in ((network.encoder, 2), (network.mixer, 1)):
            layer.weight[:], layer.bias[:] = 0, spikes
        with count_operations(network) as counted:
            network(torch.zeros(3, FEATURES), torch.arange(6).view(3, 2))
    assert counted.macs == 3 * (FEATURES * 4 + FEATURE_MACS)
    assert counted.sops == 3 * (4 * 2 * 4 + 4 * 1 * 2)


@pytest.mark.parametrize(("real", "matched"), [(3.0, True), (-3.0, False)])
def test_a_doubtful_match_is_made_with_a_real_box_only(real, matched):
    # The price is -2 + 6 × 0.05 for the real box, and -2 + 6 × 0.95 for the false one.
    answers = np.array([[0.0, real]], np.float32)
    _, gains = _weigh(np.array([0]), np.array([0]), np.array([False]), answers, -2.0, 6.0)
    assert gains[0] == pytest.approx(1.715 if matched else -3.715, abs=1e-3)
