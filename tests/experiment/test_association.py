import json
from pathlib import Path

import pytest
import torch

from spikingmot import Tracker
from spikingmot.data.mot_format import read_tracks, write_table
from spikingmot.data.synthetic import Synthetic
from spikingmot.experiment.config import compose
from spikingmot.experiment.footage import describe_footage
from spikingmot.tracking.model import SHIPPED_FOLDER
from spikingmot.tracking.tracker import track_table
from spikingmot.training import pair_data

PLUS = "association=spiking predictor=kalman_agile"
SCENES = Synthetic(train_scenes=2, val_scenes=2, length=30)


@pytest.fixture(autouse=True)
def small_episodes(monkeypatch):
    monkeypatch.setattr(pair_data, "BOXES_A_FRAME", 60)
    monkeypatch.setattr(pair_data, "CLIP_FRAMES", 60)
    monkeypatch.setattr(pair_data, "PAIRS_A_BATCH", 400)


def hota(job):
    return json.loads(Path(job, "metrics.json").read_text())["HOTA"]


def weights(folder):
    return torch.load(Path(folder, "association.pt"))["state_dict"]


def test_training_from_nothing_beats_overlap_and_exports_what_it_scored(run):
    slow = "dataset.fps=4 dataset.length=100"
    run(f"predictor=kalman_agile {slow} hydra.run.dir=iou")
    run(f"{PLUS} {slow} association.train.steps=250 export=true hydra.run.dir=job")
    assert hota("job") > hota("iou") + 3
    scenes = Synthetic(val_scenes=2, length=100, fps=4)
    scene = scenes.sequences("val")[0]
    streamed = track_table(Tracker("job", fps=4), scenes.detections(scene))
    assert streamed.ids.tolist() == read_tracks(f"job/tracks/{scene.name}.txt").ids.tolist()
    run(f"{PLUS} {slow} weights=job hydra.run.dir=again")
    assert hota("again") == hota("job")


def test_the_dense_twin_trains_over_a_learned_predictor(run):
    run("association=dense association.train.steps=2 predictor=lstm hydra.run.dir=job")
    energy = json.loads(Path("job/metrics.json").read_text())["energy"]
    assert energy["sops"] == 0 < energy["macs"]


@pytest.mark.parametrize("detector", ["files", "oracle"])
def test_fine_tuning_on_a_folder_moves_a_shipped_model_a_little(run, detector):
    for scene in SCENES.sequences("val"):
        write_table(f"clips/{scene.name}/gt/gt.txt", scene.truth)
        if detector == "files":
            write_table(f"clips/{scene.name}/det/det.txt", SCENES.detections(scene))
    options = f"+recipe=fine_tune dataset.root=clips detector={detector} association.train.steps=5"
    run(f"{options} hydra.run.dir=job", base="logger=none export=false")
    before, after = weights(SHIPPED_FOLDER / "default"), weights("job/model")
    assert 0 < max((after[name] - before[name]).abs().max() for name in before) < 0.1
    assert hota("job") > 60


def test_a_dataset_left_out_of_the_scenes_is_left_out_of_the_simulators():
    footage = describe_footage(compose(["+recipe=default", "association.train.scenes.mot17=0"]))
    assert "MOT17" not in json.dumps(footage)
    assert "DanceTrack" in json.dumps(footage["detectors"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("association.weights=defualt", "Choose from default"),
        ("association.min_logit=low", "must be a number"),
        ("association.train.augmentation=wild", "Choose from mild, wide"),
        ("association.network.width=7", "must be even"),
    ],
)
def test_a_bad_option_is_named(run, capsys, option, message):
    with pytest.raises(SystemExit) as stop:
        run(f"{PLUS} {option}")
    assert message in f"{stop.value} {capsys.readouterr().err}"


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ("neuron=if", "weights=job", "other settings for predictor"),
        (f"{PLUS} association.train.steps=1", "association=dense weights=job", "levels=4"),
    ],
)
def test_weights_are_refused_under_other_settings(run, capsys, first, second, message):
    run(f"{first} hydra.run.dir=job")
    with pytest.raises(SystemExit):
        run(f"{first} neuron=lif {second} hydra.run.dir=again")
    assert message in capsys.readouterr().err


def test_new_labels_do_not_resume_an_old_training(run, capsys, forget_datasets):
    options = "+recipe=fine_tune dataset.root=clips detector=oracle association.train.steps=1"
    first, second = SCENES.sequences("val")
    write_table("clips/a/gt/gt.txt", first.truth)
    run(f"{options} hydra.run.dir=job", base="logger=none export=false")
    write_table("clips/b/gt/gt.txt", second.truth)
    forget_datasets()
    with pytest.raises(SystemExit):
        run(f"{options} hydra.run.dir=job", base="logger=none export=false")
    assert "other settings for labels" in capsys.readouterr().err


def test_a_failed_job_leaves_the_others_their_table(run, capsys):
    with pytest.raises(SystemExit):
        run(
            "-m predictor=kalman association=patching predictor.form=xyah,polar hydra.sweep.dir=all"
        )
    assert "Unknown Kalman form" in capsys.readouterr().err
    assert "HOTA" in Path("all/comparison.md").read_text()
