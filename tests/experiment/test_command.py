import csv
import json
import subprocess
import sys
from pathlib import Path

import optuna
import pytest
from omegaconf import OmegaConf

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("predictor=mambatrak", "Did you mean mambatrack?\nChoose from: dense, "),
        ("-m predictor=kalman,kalmann", "Unknown predictor 'kalmann'"),
        ("sed=1", "Unknown option 'sed'. Did you mean seed?"),
        ("neuron.leek=1", "Did you mean neuron.leak?"),
        ("seed=one", "seed must be a whole number, not 'one'."),
        ("train.steps=0", "train.steps must be from 1"),
        ("association.gate=high", "association.gate must be a number"),
        ("neuron.timesteps=1.5", "timesteps must be a whole number"),
        ("+predictor.colour=red", "unexpected keyword argument 'colour'"),
        ("neuron._target_=absent.Neuron", "Error loading 'absent.Neuron'"),
        ("predictor._target_=absent.Model", "Error loading 'absent.Model'"),
        ("split=test", "The choices are train, val, tune, check."),
        ("train.datasets=[mot18]", "Choose from crowd, dancetrack, folder, mot17"),
        ("search=true", "A search may see only split=tune"),
        ("weights=nowhere", "best.ckpt is missing"),
        ("tracks=nowhere", "nowhere is not a folder."),
        ("camera_motion=ecc", "images"),
    ],
)
def test_a_bad_option_gets_a_short_message(run, capsys, options, message):
    with pytest.raises(SystemExit) as stopped:
        run(options)
    error = capsys.readouterr().err
    assert stopped.value.code == 2
    assert message in error
    assert len(error.splitlines()) <= 3
    assert not list(Path().rglob("metrics.json"))


def test_a_typo_is_refused_before_any_slow_import(tmp_path):
    command = [sys.executable, "-X", "importtime", ROOT / "src/run.py", "predictor=typo"]
    error = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in error.splitlines()}
    assert "hydra" in imported
    assert not imported & {"torch", "numba", "wandb"}


def test_a_multirun_ends_with_one_table_and_has_one_offline_run_per_job(run, capsys, monkeypatch):
    import wandb

    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(Path.cwd()))
    run("-m hydra.sweep.dir=all logger=wandb predictor=lstm,kalman seed=0,1")
    wandb.teardown()
    assert capsys.readouterr().out.count("Frames/s") == 1
    assert len({f.name for f in Path("all").glob("[0-3]/wandb/offline-run-*/*.wandb")}) == 4

    with Path("all/comparison.csv").open(encoding="utf-8") as file:
        lstm, kalman = csv.DictReader(file)
    hota = [json.loads(Path(f"all/{job}/metrics.json").read_text())["HOTA"] for job in range(4)]
    assert (lstm["predictor"], kalman["predictor"]) == ("lstm", "kalman")
    assert float(lstm["HOTA"]) == pytest.approx((hota[0] + hota[1]) / 2, abs=1e-3)
    assert float(kalman["Δ HOTA"]) == pytest.approx(hota[2] - float(lstm["HOTA"]), abs=1e-2)


@pytest.mark.parametrize("launcher", ["parallel", "submitit_local"])
def test_launchers_give_the_results_of_jobs_run_in_turn(run, launcher):
    jobs = "-m predictor=kalman,none split=tune search=true"
    run(f"{jobs} hydra.sweep.dir=serial")
    run(f"{jobs} hydra.sweep.dir=launched hydra/launcher={launcher}")
    assert Path("launched/comparison.csv").read_text() == Path("serial/comparison.csv").read_text()


def test_the_slurm_launcher_composes(run, capsys):
    run("hydra/launcher=slurm --cfg hydra --package hydra.launcher")
    assert OmegaConf.create(capsys.readouterr().out)._target_.endswith("SlurmLauncher")


def trials(folder):
    return optuna.load_study("search", f"sqlite:///{folder}/study.db").trials


def test_a_search_starts_at_the_defaults_sees_tune_only_and_resumes(run):
    search = f"-cd '{ROOT / 'sweeps'}' -cn kalman_noise hydra.sweep.dir=study"
    for total in (2, 3):
        run(f"{search} hydra.sweeper.n_trials={total}")
    noise = [trial.params["predictor.position_noise"] for trial in trials("study")]
    assert (noise[0], len(noise), len(set(noise))) == (1, 3, 3)
    files = Path("study").glob("*/metrics.json")
    assert {json.loads(file.read_text())["config"]["split"] for file in files} == {"tune"}


def test_the_search_over_spikingmots_settings_trains_a_network(run):
    run(f"-cd '{ROOT / 'sweeps'}' -cn spikingmot hydra.sweep.dir=study hydra.sweeper.n_trials=1")
    assert trials("study")[0].value > 50
    assert len(list(Path("study").rglob("best.ckpt"))) == 1
