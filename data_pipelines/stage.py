"""What the stage scripts share. They run at the top of the checkout, under `dvc repro`."""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from omegaconf import DictConfig, OmegaConf

from spikingmot.data.atomic import atomic_path
from spikingmot.experiment.config import compose, plain

RESULTS, ARTIFACTS = Path("results"), Path("artifacts")
BENCHMARKS = RESULTS / "data" / "benchmarks.json"


def params() -> dict[str, Any]:
    return plain(DictConfig(OmegaConf.load("params.yaml")))


def job_config(*options: str) -> DictConfig:
    """The config of `spikingmot-run` with these options, each of which may hold several.

    Options that choose no association get plain IoU, which is what the paper matches by.
    """
    words = shlex.split(" ".join([*options, "export=false logger=none"]))
    is_chosen = any(word.startswith(("association=", "+recipe=")) for word in words)
    return compose(words if is_chosen else [*words, "association=iou"])


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(json.dumps(value, indent=1) + "\n")


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def checksum(path: Path) -> str:
    """Of a file's bytes, or of all the files below a folder."""
    if path.is_dir():
        files = (file for file in path.iterdir() if file.name != "__pycache__")
        return fingerprint({file.name: checksum(file) for file in files})
    return hashlib.sha256(path.read_bytes()).hexdigest()[:12]


def dependencies(without: Path | None = None) -> dict[str, str]:
    """The checksum of each dependency that dvc.yaml gives the running stage.

    Finished work is kept under a fingerprint of these, so it survives an interruption, and is
    redone after an edit.
    """
    if "DVC_STAGE" not in os.environ:
        raise SystemExit("This script is a stage of the pipeline. Run it with `dvc repro`.")
    name, _, key = os.environ["DVC_STAGE"].partition("@")
    # DVC's ${...} is OmegaConf's too, so the same library can fill it in.
    stage = OmegaConf.load("dvc.yaml").stages[name]
    known = OmegaConf.merge(params(), {"stage": stage})
    items = known.stage.get("foreach")
    known.item = items[key] if isinstance(items, DictConfig) else key
    paths = known.stage.get("do", known.stage).deps
    return {path: checksum(Path(path)) for path in paths if Path(path) != without}


def run_all(function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
    """Call `function` with each tuple of arguments, `jobs` at a time."""
    calls = list(calls)
    workers = max(min(params()["jobs"], len(calls)), 1)
    return Parallel(workers)(delayed(function)(*arguments) for arguments in calls)
