import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from spikingmot import Tracker
from spikingmot.data.mot_format import read_tracks, write_table
from spikingmot.data.synthetic import Synthetic
from spikingmot.evaluation.scoring import Scorer
from spikingmot.experiment.config import compose
from spikingmot.experiment.datasets import training_datasets
from spikingmot.tracking.tracker import track_table
from spikingmot.training.motion import MotionTraining

SCENES = Synthetic(train_scenes=2, val_scenes=2, length=30)
VAL = SCENES.sequences("val")


def metrics(folder="job"):
    return json.loads(Path(folder, "metrics.json").read_text())


def weights(folder):
    return torch.load(f"{folder}/checkpoints/predictor/last.ckpt")["state_dict"]


def test_a_job_writes_tracks_that_give_its_scores_and_a_model_that_gives_its_tracks(run):
    run("hydra.run.dir=job export=true seed=3")
    found = metrics()
    tracks = [read_tracks(f"job/tracks/{scene.name}.txt") for scene in VAL]
    scores = Scorer(VAL).score(tracks)
    assert {name: found[name] for name in scores.summary()} == pytest.approx(scores.summary())
    assert found["check"]["HOTA"] == pytest.approx(found["sequences"][VAL[1].name]["HOTA"])
    assert (found["format"], found["seed"], found["config"]["predictor"]["bases"]) == (1, 3, 8)
    assert min(found[key] for key in ("params", "energy_mj", "fps", "prediction_error")) > 0
    assert 0 < found["spike_rate"] < 1
    assert "${" not in Path("job/config.yaml").read_text()

    streamed = track_table(Tracker("job", VAL[0].fps), SCENES.detections(VAL[0]))
    assert np.array_equal(streamed.ids, tracks[0].ids)


def test_the_filters_energy_is_its_hand_count(run, monkeypatch):
    from spikingmot.predictors.kalman import KalmanPredictor

    rows, predict = [], KalmanPredictor.predict

    def counted(self, state):
        rows.append(len(state["filter"]))
        return predict(self, state)

    monkeypatch.setattr(KalmanPredictor, "predict", counted)
    run("hydra.run.dir=job predictor=kalman energy=full")
    macs = sum(rows[-30:]) * KalmanPredictor.macs_per_track  # counting is the job's last pass
    assert metrics()["energy_mj"] == pytest.approx(macs * 4.6e-9 / (2 * 30))
    assert (metrics()["params"], metrics()["spike_rate"]) == (0, None)


def test_an_interrupted_job_resumes_to_the_same_weights(run, monkeypatch, capsys):
    run("hydra.run.dir=whole train.steps=4")
    steps, step = [], MotionTraining.training_step

    def interrupted_once(self, clips):
        steps.append(self.global_step)
        if steps == [0, 1, 2]:
            raise KeyboardInterrupt
        return step(self, clips)

    monkeypatch.setattr(MotionTraining, "training_step", interrupted_once)
    with pytest.raises(SystemExit):
        run("hydra.run.dir=job train.steps=4")
    assert "repeat the command with hydra.run.dir=" in capsys.readouterr().out
    run("hydra.run.dir=job train.steps=4")
    assert steps == [0, 1, 2, 2, 3]
    torch.testing.assert_close(weights("job"), weights("whole"))


def test_weights_are_reused_and_never_overwritten_by_another_training(run, capsys):
    run("hydra.run.dir=first seed=1")
    run("hydra.run.dir=job weights=first")
    assert metrics()["prediction_error"] == metrics("first")["prediction_error"]
    assert not Path("job/checkpoints").exists()
    before = weights("first")
    with pytest.raises(SystemExit):
        run("hydra.run.dir=first seed=2")
    assert "other settings for seed" in capsys.readouterr().err
    torch.testing.assert_close(weights("first"), before)


def test_training_on_two_processes_gives_one_result(run):
    run("hydra.run.dir=one")
    run("hydra.run.dir=job +train.devices=2 +train.accelerator=cpu +train.strategy=ddp_spawn")
    assert metrics()["HOTA"] > 50
    # The second process draws other clips, so its gradients must show in the weights.
    assert not torch.equal(*(weights(job)["network.embed.weight"] for job in ("one", "job")))


def test_training_datasets_keep_the_options_of_the_jobs_own():
    cfg = compose(["dataset=folder", "dataset.root=clips", "train.datasets=[folder,mot17]"])
    assert [dataset["root"] for dataset in training_datasets(cfg)] == ["clips", None]


def test_camera_motion_and_offline_steps_take_effect(run):
    options = {"plain": "", "camera": "camera_motion=true", "filled": "offline.fill_gaps=true"}
    for name, option in options.items():
        run(f"hydra.run.dir={name} predictor=none dataset.fps=4 {option}")
    assert metrics("camera")["sequences"] != metrics("plain")["sequences"]
    boxes = {n: len(read_tracks(f"{n}/tracks/{VAL[0].name}.txt")) for n in options}
    assert boxes["filled"] > boxes["plain"]


@pytest.mark.parametrize("first_frame", [1, 16])
def test_results_for_a_second_half_are_imported_in_either_numbering(run, first_frame):
    write_table("clips/a/gt/gt.txt", VAL[0].truth)
    half = VAL[0].cut(16, 30).truth
    write_table("theirs/a.txt", replace(half, frames=half.frames + first_frame - 1))
    run("hydra.run.dir=job dataset=folder dataset.root=clips tracks=theirs", base="logger=none")
    assert (metrics()["HOTA"], metrics()["params"]) == (pytest.approx(100), None)
