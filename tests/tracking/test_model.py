"""Model folders and checkpoints. `tests/stored/format1` holds files of the first release."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from spikingmot import InputError, Tracker
from spikingmot.data.mot_format import read_table, read_tracks
from spikingmot.experiment.config import compose
from spikingmot.experiment.predictor import prepare_predictor
from spikingmot.tracking.model import CLASSICAL, load_model, save_model
from spikingmot.tracking.tracker import track_table
from spikingmot.training.pairs import load_network

STORED = Path(__file__).parents[1] / "stored" / "format1"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(STORED / "model", tmp_path / "model")


def edit(model, change):
    description = json.loads((model / "tracker.json").read_text())
    change(description)
    (model / "tracker.json").write_text(json.dumps(description))


def test_a_model_of_format_1_gives_the_tracks_that_it_gave():
    tracks = track_table(Tracker(STORED, fps=25), read_table(STORED / "detections.txt"))
    assert tracks.ids.tolist() == read_tracks(STORED / "tracks.txt").ids.tolist()


def test_checkpoints_of_format_1_open(tmp_path):
    options = (STORED / "options.txt").read_text().split()
    _, network = prepare_predictor(compose([*options, f"weights='{STORED}'"]), tmp_path)
    saved = torch.load(STORED / "checkpoints/predictor/best.ckpt", weights_only=True)["state_dict"]
    for name, weight in network.state_dict().items():
        assert weight.equal(saved[f"network.{name}"])
    assert load_network(STORED / "model/association.pt").settings["width"] == 16


@pytest.mark.parametrize("name", CLASSICAL)
def test_a_classical_tracker_survives_saving(name, tmp_path):
    save_model(tmp_path, *load_model(name))
    assert load_model(tmp_path) == load_model(name)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format=2), "format 2.*Upgrade"),
        (lambda d: d.pop("predictor"), "damaged"),
        (lambda d: d["association"].update(kind="Path"), "damaged"),
        (lambda d: d["association"].update(min_logit="low"), "must be a number"),
        (lambda d: d["predictor"].update(onnx="absent.onnx"), "cannot read.*absent.onnx"),
    ],
)
def test_a_bad_description_is_named(model, change, message):
    edit(model, change)
    with pytest.raises(InputError, match=message):
        Tracker(model)


@pytest.mark.parametrize("name", ["tracker.json", "association.onnx", "predictor.onnx"])
def test_a_file_cut_short_is_named(model, name):
    (model / name).write_bytes((model / name).read_bytes()[:100])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        Tracker(model)


def test_an_unknown_model_lists_the_choices():
    with pytest.raises(InputError, match=r"'bytetrak'.*default, dancetrack.*bytetrack"):
        Tracker("bytetrak")


def test_a_newer_checkpoint_is_refused(tmp_path):
    torch.save({"format": 2, "state_dict": {}}, tmp_path / "new.pt")
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        load_network(tmp_path / "new.pt")


def test_a_checkpoint_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "sprung",)

    torch.save({"format": 1, "state_dict": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(InputError, match="plain weights"):
        load_network(tmp_path / "trap.pt")
    assert not (tmp_path / "sprung").exists()
