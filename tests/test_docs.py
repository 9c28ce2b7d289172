"""The examples of the README and the docs, run as they are written."""

import json
import re
import shlex
import sys
from pathlib import Path
from types import ModuleType

import pytest
from PIL import Image

from spikingmot import cli, experiment
from spikingmot.data.mot_format import write_table
from spikingmot.data.synthetic import Synthetic

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "docs/tracker.md", "docs/energy.md", "docs/data.md"])
def test_python_examples_print_what_their_comments_say(page, capsys):
    code = "\n".join(blocks(page, "python"))
    assert code
    exec(code, {})
    promised = re.findall(r"^print\(.*\)  # (.*)$", code, re.MULTILINE)
    assert capsys.readouterr().out.splitlines()[: len(promised)] == promised


@pytest.mark.parametrize("page", ["README.md", "docs/cli.md", "docs/fine-tuning.md"])
def test_commands_succeed_and_write_their_outputs(page, monkeypatch):
    scenes = Synthetic(val_scenes=1, objects=4, length=210)
    scene, clip = scenes.sequences("val")[0], "kitchen"
    commands = [
        shlex.split(line, comments=True) for line in "".join(blocks(page, "sh")).split("\n")
    ]
    commands = [c for c in commands if c and c[0].startswith("spikingmot") and "video.mp4" not in c]
    assert commands
    for path in ("gt.txt", f"clips/{clip}/gt/gt.txt"):
        write_table(path, scene.truth)
    for path in ("det.txt", f"clips/{clip}/det/det.txt"):
        write_table(path, scenes.detections(scene))
    Path(f"clips/{clip}/img1").mkdir()
    for frame in range(1, scene.length + 1):
        Image.new("RGB", (64, 36)).save(f"clips/{clip}/img1/{frame:06}.jpg")

    for words in commands:
        if words[1] == "pack":  # it knows the benchmark by the files' names
            Path(f"tracks/{clip}.txt").rename("tracks/dancetrack0003.txt")
        if words[0] == "spikingmot-run":
            monkeypatch.setattr(sys, "argv", [*words, "association.train.steps=2", "logger=none"])
            experiment.main()
            continue
        with pytest.raises(SystemExit) as stop:
            cli.main(words[1:])
        assert not stop.value.code
        assert "-o" not in words or Path(words[words.index("-o") + 1]).exists()


def test_the_example_predictor_and_neuron_train_and_track(monkeypatch):
    module = sys.modules["spikingmot.predictors.perceptron"] = ModuleType("perceptron")
    exec("\n".join(blocks("docs/adding-a-predictor.md", "python")), vars(module))
    Path("mine/predictor").mkdir(parents=True)
    Path("mine/predictor/perceptron.yaml").write_text(*blocks("docs/adding-a-predictor.md", "yaml"))
    options = (
        "-cd mine -m predictor=perceptron,spikingmot neuron=if hydra.sweep.dir=both logger=none "
        "neuron._target_=spikingmot.predictors.perceptron.Saturating train.steps=2 export=false "
        "dataset.train_scenes=2 dataset.val_scenes=2 dataset.length=30"
    )
    monkeypatch.setattr(sys, "argv", ["spikingmot-run", *options.split()])
    experiment.main()
    dense, spiking = (json.loads(Path(f"both/{job}/metrics.json").read_text()) for job in (0, 1))
    assert min(dense["HOTA"], spiking["HOTA"]) > 50
    assert dense["params"] == (20 + 1) * 128 + (128 + 1) * 4
    assert 0 < spiking["spike_rate"] < 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
