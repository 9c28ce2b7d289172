import logging
import shlex
import sys

import pytest

from spikingmot.experiment import main

TINY = "dataset.train_scenes=2 dataset.val_scenes=2 dataset.length=30 train.steps=2"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`spikingmot-run` in `tmp_path`, on tiny scenes, with slow outputs off unless asked for."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "0")
    monkeypatch.setattr(logging.root, "handlers", [])  # Hydra replaces them
    monkeypatch.setattr(logging.root, "level", logging.root.level)

    def command(options, base=f"{TINY} logger=none export=false"):
        words = shlex.split(options)
        flags = [word for word in words if "=" not in word]
        given = {word.partition("=")[0]: word for word in base.split() + words if "=" in word}
        monkeypatch.setattr(sys, "argv", ["spikingmot-run", *flags, *given.values()])
        main()

    return command
