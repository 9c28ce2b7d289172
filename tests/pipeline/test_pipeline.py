"""The stages of dvc.yaml at the smoke setting, in a temporary copy of the checkout.

DVC gives the stages and their order, and judges what has changed. The scripts run in this process,
so that torch is imported once.
"""

import csv
import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import networkx
import pytest
import yaml
from dvc.repo import Repo

from spikingmot.data.mot_format import write_table
from spikingmot.data.synthetic import Synthetic
from spikingmot.experiment import job

ROOT = Path(__file__).parents[2]
COPIED = ("dvc.yaml", ".dvcignore", ".dvc/config", "supplied/README.md")


def run_stages(patch, *names):
    """Run the named stages, or all, as `dvc repro` would."""
    with Repo() as repo:
        stages = list(networkx.dfs_postorder_nodes(repo.index.graph))
    for stage in stages:
        if stage.addressing in names or not names:
            _, *arguments = shlex.split(stage.cmd)
            patch.setenv("DVC_STAGE", stage.addressing)
            patch.setattr(sys, "argv", arguments)
            runpy.run_path(arguments[0], run_name="__main__")


def changed_stages():
    with Repo() as repo:
        return set(repo.status())


def table(name):
    with Path(f"results/tables/{name}.csv").open(encoding="utf-8") as file:
        return {(row.get("Section"), row["Tracker"]): row for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    for folder in ("conf", "data_pipelines", "src", "sweeps"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in COPIED:
        (copy / file).parent.mkdir(exist_ok=True)
        shutil.copy(ROOT / file, copy / file)
    params, smoke = (ROOT / "params.yaml", ROOT / "data_pipelines/smoke.yaml")
    settings = yaml.safe_load(params.read_text()) | yaml.safe_load(smoke.read_text())
    (copy / "params.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
    subprocess.run(["git", "init", "--quiet", copy], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(copy)
        patch.syspath_prepend(ROOT / "data_pipelines")
        patch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path_factory.mktemp("dvc")))
        run_stages(patch)
        with Repo() as repo:
            repo.commit(force=True)
        yield copy


@pytest.fixture
def checkout(finished, tmp_path, monkeypatch):
    """A copy of the finished pipeline that a test may change."""
    shutil.copytree(finished, tmp_path / "checkout")
    monkeypatch.chdir(tmp_path / "checkout")


@pytest.fixture
def evaluated(monkeypatch):
    """The configs of the jobs that get run."""
    configs, evaluate = [], job.evaluate
    monkeypatch.setattr(job, "evaluate", lambda c, f: configs.append(c) or evaluate(c, f))
    return configs


def test_every_output_is_written(finished):
    for number in ("1", "2", "3a", "3b", "3c", "3d", "4"):
        for suffix in ("csv", "md", "tex"):
            assert "Quoted" in Path(f"results/tables/table{number}.{suffix}").read_text()
    for number in (1, 4, 5, 6):
        assert Path(f"results/figures/figure{number}.png").read_bytes().startswith(b"\x89PNG")
    report = Path("results/report.html").read_text()
    assert report.count('src="data:image/png') == 4
    assert not re.search(r'(src|href)="(?!data:|#)', report)
    assert "Calibration helps" in Path("docs/results.md").read_text()


def test_each_measured_cell_traces_to_its_run(finished):
    rows = [row for name in ("table1", "table3a", "table4") for row in table(name).values()]
    assert sum(bool(row["HOTA"]) for row in rows) > 40
    for row in rows:
        assert bool(row["HOTA"]) == bool(row["Sources"])
        if row["HOTA"]:
            text = (Path("results") / row["Sources"]).read_text()
            assert float(row["HOTA"]) == pytest.approx(json.loads(text)["HOTA"], rel=1e-5)
            assert json.loads(text)["config"]["seed"] == 0
            assert str(finished) not in text


def test_a_row_without_inputs_keeps_its_quotation_and_says_what_it_needs(finished):
    row = table("table1")["Synthetic A", "QDTrack"]
    assert (row["HOTA"], row["Quoted HOTA"]) == ("", "54.2")
    assert row["Note"] == "needs supplied/tracks/qdtrack/dancetrack"


def test_dvc_reads_the_metrics_and_has_nothing_left_to_do(finished):
    with Repo() as repo:
        shown = repo.metrics.show()[""]["data"]["results/hota.json"]["data"]
        assert repo.reproduce() == []
    cell = table("table1")["Synthetic A", "SpikingMOT"]["HOTA"]
    assert shown["dancetrack"]["spikingmot"] == pytest.approx(float(cell), abs=0.01)


def test_an_edit_changes_only_the_stages_that_use_it(checkout):
    for edited in ("src/spikingmot/predictors/lstm.py", "src/spikingmot/tracking/tracker.py"):
        Path(edited).write_text(Path(edited).read_text() + "# edited\n")
    params = Path("params.yaml")
    params.write_text(params.read_text().replace("jobs: 1", "jobs: 2"))
    assert changed_stages() == {"train_lstm"}


def test_an_interrupted_stage_redoes_only_its_unfinished_job(checkout, monkeypatch, evaluated):
    result = Path("results/runs/lstm/lstm/sportsmot/seed0/metrics.json")
    before = result.read_text()
    next(
        f for f in Path("artifacts/jobs").glob("*/metrics.json") if f.read_text() == before
    ).unlink()
    shutil.rmtree("results/runs/lstm")
    shutil.rmtree("artifacts/models")  # as in a fresh clone
    run_stages(monkeypatch, "track@lstm")
    assert len(evaluated) == 1
    assert json.loads(result.read_text())["sequences"] == json.loads(before)["sequences"]


def supply_seadronessee():
    """Two clips of one boat, in the formats of the official files and of COCO's results."""
    images = [
        {"id": 100 * video + n, "video_id": video, "frame_index": n, "width": 640, "height": 480}
        for video in (0, 1)
        for n in range(8)
    ]
    boxes = [{"image_id": i["id"], "bbox": [i["frame_index"], 50, 40, 30]} for i in images]
    truth = [box | {"track_id": 0, "category_id": 3} for box in boxes]
    files = {
        "annotations/instances_val_objects_in_water.json": {
            "videos": [{"id": 0}, {"id": 1}],
            "images": images,
            "annotations": truth,
        },
        "detections/val.json": [box | {"score": 0.9} for box in boxes],
    }
    for name, contents in files.items():
        path = Path("supplied/seadronessee", name)
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(contents))


def test_supplied_files_fill_their_rows_and_redo_nothing_else(checkout, monkeypatch, evaluated):
    supply_seadronessee()
    for scene in Synthetic(val_scenes=2, length=10).sequences("val"):
        write_table(f"supplied/tracks/gtr/sportsmot/{scene.name}.txt", scene.truth)
        write_table(f"supplied/spikeyolo_23m/sportsmot/{scene.name}.txt", scene.truth)
    assert changed_stages() == {"data"}
    run_stages(monkeypatch, "data", "track@spikingmot", "track@imported", "report")
    assert len(evaluated) == 4  # two rows on SeaDronesSee, one on the new boxes, one import
    assert float(table("table1")["Synthetic B", "GTR"]["HOTA"]) == 100
    assert float(table("table1")["Synthetic B", "SpikingMOT, SY23M"]["MOTA"]) > 80
    assert float(table("table2")["Generated files", "SpikingMOT"]["HOTA"]) > 90
