import pickle
import subprocess
import sys

import numpy as np
import pytest
import pytorch_lightning as pl
import torch

from spikingmot.boxes import is_proper
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.synthetic import generate_scene, noisy_detections
from spikingmot.errors import InputError
from spikingmot.evaluation.prediction import prediction_error
from spikingmot.predictors.spikingmot import SpikingMOT
from spikingmot.predictors.still import NoMotion
from spikingmot.spiking.neurons import LIF
from spikingmot.training.motion import load_motion, train_motion
from spikingmot.training.motion_data import MotionData

SCENES = [generate_scene(seed, objects=6, length=200) for seed in range(2)]


def network(width=16):
    torch.manual_seed(0)
    return SpikingMOT(LIF(), width=width, bases=2)


def train(folder, steps=2, width=16, sequences=SCENES, **options):
    trained = network(width)
    train_motion(trained, sequences, folder=folder, steps=steps, accelerator="cpu", **options)
    return trained


def weights(path):
    return torch.load(path, weights_only=True)["state_dict"]


def test_training_beats_no_motion_and_leaves_the_best_weights(tmp_path):
    trained = train(tmp_path, steps=123, width=64)
    scene = generate_scene(9, objects=6, length=200)
    inputs = [scene], [noisy_detections(scene, 0)]
    assert prediction_error(trained.predictor(), *inputs) < prediction_error(NoMotion(), *inputs)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["best.ckpt", "last.ckpt"]
    assert torch.load(tmp_path / "last.ckpt", weights_only=True)["global_step"] == 123
    reloaded = network(64)
    load_motion(reloaded, tmp_path)
    torch.testing.assert_close(reloaded.state_dict(), trained.state_dict())


class Steps(pl.Callback):
    def __init__(self, fail_at=None):
        self.seen, self.fail_at = [], fail_at

    def on_train_batch_start(self, trainer, *_):
        if trainer.global_step == self.fail_at:
            raise OSError("power cut")
        self.seen.append(trainer.global_step)


def test_an_interrupted_run_ends_as_an_unbroken_one_does(tmp_path):
    whole = train(tmp_path / "whole", steps=6)
    with pytest.raises(OSError, match="power cut"):
        train(tmp_path / "cut", steps=6, callbacks=[Steps(fail_at=4)])
    steps = Steps()
    for _ in range(2):  # the second time there is nothing left to do
        resumed = train(tmp_path / "cut", steps=6, callbacks=[steps])
        torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    assert steps.seen == [4, 5]
    torch.testing.assert_close(*(weights(tmp_path / run / "last.ckpt") for run in ("whole", "cut")))


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_foreign_or_damaged_checkpoint_is_refused_and_runs_no_code(tmp_path):
    train(tmp_path)
    with pytest.raises(InputError, match="different network"):
        train(tmp_path, width=8)
    last = tmp_path / "last.ckpt"
    for content in (last.read_bytes()[:500], pickle.dumps(Touch(tmp_path / "ran"), protocol=2)):
        last.write_bytes(content)
        with pytest.raises(InputError, match=r"last\.ckpt"):
            train(tmp_path)
    assert not (tmp_path / "ran").exists()


def test_too_little_annotation_is_refused(tmp_path):
    truth = BoxTable.build([1, 2, 4], [[0, 0, 5, 5]] * 3, ids=1)
    with pytest.raises(InputError, match="three frames in a row"):
        train(tmp_path, sequences=[Sequence("s", 4, 30, 9, 9, truth)])


def test_clips_are_noisy_broken_proper_and_apart_from_validation():
    data = MotionData(SCENES, clips_per_step=1, seed=0)
    clips = data.training.sample(200, np.random.default_rng(0))
    assert is_proper(clips["detected"].reshape(-1, 4)).all()
    assert 0 < np.abs(clips["detected"] - clips["truth"]).mean() < 5
    assert 0.9 < clips["seen"].mean() < 0.98
    assert not set(map(tuple, data.training.boxes)) & set(map(tuple, data.validation.boxes))


TWO_PROCESSES = """
import sys, torch, pytorch_lightning as pl
from spikingmot.data.synthetic import generate_scene
from spikingmot.predictors.spikingmot import SpikingMOT
from spikingmot.spiking.neurons import LIF
from spikingmot.training.motion import train_motion

class Note(pl.Callback):
    def on_train_end(self, trainer, module):
        notes = module.network.state_dict(), torch.tensor(module.pool["first"])
        torch.save(notes, f"{trainer.global_rank}.pt")

train_motion(
    SpikingMOT(LIF(), width=8), [generate_scene(0, objects=3, length=50)], folder=".", steps=3,
    accelerator="cpu", devices=2, strategy="ddp_fork", callbacks=[Note()],
)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_two_processes_share_weights_but_not_data(tmp_path):
    subprocess.run([sys.executable, "-c", TWO_PROCESSES], cwd=tmp_path, check=True, timeout=300)
    first, second = (torch.load(tmp_path / f"{rank}.pt", weights_only=True) for rank in range(2))
    torch.testing.assert_close(first[0], second[0])
    assert not torch.equal(first[1], second[1])
