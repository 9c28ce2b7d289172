"""What holds for every predictor. A new file in conf/predictor is picked up by itself."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import torch
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate

from spikingmot.boxes import from_ltwh, is_proper
from spikingmot.data.synthetic import generate_scene
from spikingmot.evaluation.energy import count_parameters
from spikingmot.predictors.learned import LearnedPredictor
from spikingmot.predictors.network import MotionNetwork
from spikingmot.training.export import export_motion
from spikingmot.training.motion import Unroll
from spikingmot.training.motion_data import ClipSampler, unbroken_tracks

CONF = Path(__file__).parents[2] / "conf"
FILES = sorted(CONF.glob("predictor/*.yaml"))
NEURONS = [f"neuron={file.stem}" for file in sorted(CONF.glob("neuron/*.yaml"))]
NEURONS += ["neuron.timesteps=4", "neuron.levels=4"]
EVERY = [f"predictor={file.stem}" for file in FILES] + NEURONS
# An export takes seconds, so it is tested once for each network, and not for each variant.
NETWORKS = [f"predictor={file.stem}" for file in FILES if "sizes:" in file.read_text()]


def build(*options):
    with initialize_config_dir(str(CONF), version_base=None):
        config = compose("config", list(options))
    torch.manual_seed(0)
    return instantiate(config.predictor)


@pytest.fixture(scope="module", params=EVERY)
def built(request):
    return build(request.param)


@pytest.fixture
def predictor(built):
    return built.predictor() if isinstance(built, MotionNetwork) else built


def clips(count=4):
    sampler = ClipSampler(unbroken_tracks([generate_scene(0, objects=3, length=200)]))
    rows = sampler.sample(count, np.random.default_rng(0))
    rows["seen"][:, 3:5] = np.arange(count)[:, None] % 2  # a gap in every other track
    return rows


def step(predictor, state, rows, frame):
    expected = predictor.predict(state).copy()
    matches = np.where(rows["seen"][:, frame], np.arange(len(expected)), -1)
    predictor.correct(state, matches, np.ascontiguousarray(rows["detected"][:, frame]))
    return expected


def follow(predictor, rows, frames=8):
    state = predictor.start(np.ascontiguousarray(rows["first"]))
    return np.stack([step(predictor, state, rows, frame) for frame in range(frames)])


def take(rows, index):
    return {name: array[index] for name, array in rows.items()}


def test_state_neither_leaks_between_tracks_nor_resets_when_others_come_and_go(predictor):
    rows = clips()
    alone = follow(predictor, take(rows, [2]))
    state = predictor.start(rows["first"][:3].copy())
    for frame in range(4):
        step(predictor, state, take(rows, [0, 1, 2]), frame)
    born = predictor.start(rows["first"][3:].copy())
    state = {name: np.concatenate([born[name], state[name][2:]]) for name in state}
    later = [step(predictor, state, take(rows, [3, 2]), frame)[1] for frame in range(4, 8)]
    np.testing.assert_allclose(later, alone[4:, 0], atol=1e-2)


def test_there_may_be_no_tracks(predictor):
    state = predictor.start(np.empty((0, 4)))
    predictor.warp(state, np.empty((0, 2, 3)))
    assert predictor.predict(state).shape == (0, 4)
    assert predictor.correct(state, np.empty(0, np.int64), np.empty((0, 4))).shape == (0, 4)


def test_training_unrolls_as_tracking_steps_and_reaches_every_weight(built):
    if not isinstance(built, MotionNetwork):
        pytest.skip("nothing to train")
    rows = clips()
    stepped = follow(built.predictor(), rows)
    unroll = Unroll(built)
    tracks, frames = unroll.start(rows), []
    for expected in stepped:
        frames.append(unroll.advance(tracks)[0])
        np.testing.assert_allclose(tracks["expected"], expected, atol=1e-2)
    built.loss(*frames[-2:]).backward()
    assert all(weight.grad.isfinite().all() for weight in built.parameters())
    assert any(weight.grad.any() for weight in built.parameters())


@pytest.mark.parametrize("option", NETWORKS)
def test_the_export_predicts_as_torch_does(option, tmp_path):
    network = build(option, "predictor.history=3")
    export_motion(network, tmp_path / "motion.onnx")
    exported = pickle.loads(pickle.dumps(LearnedPredictor.load(tmp_path / "motion.onnx")))
    for rows in (clips(1), clips(5)):
        np.testing.assert_allclose(
            follow(exported, rows), follow(network.predictor(), rows), rtol=1e-3, atol=0.05
        )
    assert [path.name for path in tmp_path.iterdir()] == ["motion.onnx"]
    assert b".py" not in (tmp_path / "motion.onnx").read_bytes()


@pytest.mark.parametrize("output", [np.nan, np.inf, 30.0, -30.0])
def test_boxes_stay_proper_whatever_a_network_says(output):
    def runner(inputs):
        return {"step": np.full((len(inputs["steps"]), 4), output, np.float32)}

    predictor = LearnedPredictor(runner, {"steps": (3, 4)})
    state = predictor.start(from_ltwh(np.array([[5.0, 5, 10, 20], [0, 0, 1e-3, 1e8]])))
    for _ in range(50):
        predictor.warp(state, np.zeros((2, 2, 3)))
        assert is_proper(predictor.predict(state)).all()
        predictor.correct(state, np.array([-1, -1]), np.empty((0, 4)))
    assert np.isfinite(state["steps"]).all()


def test_an_unmatched_track_goes_on_from_its_own_prediction():
    def repeat_last_step(inputs):
        return {"step": inputs["steps"][:, -1]}

    predictor = LearnedPredictor(repeat_last_step, {"steps": (2, 4)})
    state = predictor.start(np.array([[0.0, 0, 10, 10]]))
    for match in (0, -1, -1):
        predictor.predict(state)
        predictor.correct(state, np.array([match]), np.array([[5.0, 0, 15, 10]]))
    predictor.warp(state, np.array([[[1.0, 0, 0], [0, 1, 7]]]))
    assert predictor.predict(state).tolist() == [[20, 7, 30, 17]]


@pytest.mark.parametrize(
    ("name", "millions"),
    [
        ("spikingmot", 3.6),
        ("mambatrack", 13.3),
        ("motiontrack", 25.2),
        ("sportmamba", 19.3),
        ("diffmot", 12.05),  # Table 1's 14.6 counts two layers that never run
        ("mambamot_plus", 6.5),
        ("trackssm", 5.1),
    ],
)
def test_the_paper_size_has_the_published_parameters(name, millions):
    with torch.device("meta"):
        network = build(f"predictor={name}", "size=paper")
    assert count_parameters(network) == pytest.approx(millions * 1e6, rel=0.05)


@pytest.mark.parametrize("name", ["spikingmot", "mambatrack"])
def test_the_paper_size_takes_a_training_step(name):
    network, rows = build(f"predictor={name}", "size=paper"), clips()

    def loss():
        unroll = Unroll(network)
        tracks = unroll.start(rows)
        return network.loss(unroll.advance(tracks)[0], unroll.advance(tracks)[0])

    before = loss()
    before.backward()
    torch.optim.SGD(network.parameters(), lr=1e-4).step()
    assert loss() < before
