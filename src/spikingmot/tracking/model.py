"""Finds a model by name, and saves and loads a model's folder.

A model is a predictor and an association. Its folder holds `tracker.json`, which describes both as
plain values, and one ONNX file per network. Loading builds only the classes listed here, so it
runs no code from the folder.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from spikingmot.data.atomic import atomic_path
from spikingmot.errors import InputError
from spikingmot.predictors.base import Predictor
from spikingmot.predictors.kalman import KalmanPredictor
from spikingmot.tracking import classical, deepsort
from spikingmot.tracking.association import Association

FORMAT = 1
SHIPPED_FOLDER = Path(__file__).parents[1] / "models"
SHIPPED = ("default", "dancetrack", "sportsmot", "mot17")
DESCRIPTION = "tracker.json"

# Each part that a description may name, and its module, which is imported only when needed.
_PARTS = {
    "Cascade": "tracking.cascade",
    "Stage": "tracking.cascade",
    "DeepSort": "tracking.deepsort",
    "LifeCycle": "tracking.life_cycle",
    "ObservationCentric": "tracking.observation_centric",
    "PairAssociation": "tracking.pairs.association",
    "KalmanPredictor": "predictors.kalman",
    "NoMotion": "predictors.still",
}


class Model(NamedTuple):
    predictor: Predictor
    association: Association


CLASSICAL: dict[str, Callable[[], Model]] = {
    "sort": lambda: Model(KalmanPredictor("xyxy"), classical.sort()),
    "bytetrack": lambda: Model(KalmanPredictor("xyxy"), classical.bytetrack()),
    "ocsort": lambda: Model(KalmanPredictor("xysr", replay_gaps=True), classical.ocsort()),
    "botsort": lambda: Model(KalmanPredictor("xywh"), classical.bytetrack(gate=0.2)),
    "deepsort": lambda: Model(KalmanPredictor("xyah"), deepsort.deepsort()),
}


def model_folder(model: str | os.PathLike[str], other_names: Iterable[str] = ()) -> Path:
    """The folder of a shipped model, or of the model in a job's or a model's folder."""
    folder = SHIPPED_FOLDER / model if model in SHIPPED else Path(model).expanduser()
    if not folder.is_dir():
        names = ", ".join([*SHIPPED, *other_names])
        raise InputError(f"Unknown model {str(model)!r}. Choose from {names}, or a job's folder.")
    return folder / "model" if (folder / "model").is_dir() else folder


def load_model(model: str | os.PathLike[str]) -> Model:
    """A classical tracker or shipped model by name, or the model in a job's or model's folder."""
    if isinstance(model, str) and model in CLASSICAL:
        return CLASSICAL[model]()
    folder = model_folder(model, CLASSICAL)
    path = folder / DESCRIPTION
    try:
        description = json.loads(path.read_bytes())
        if description["format"] > FORMAT:
            raise InputError(
                f"{path} has format {description['format']}, and this release reads up to "
                f"{FORMAT}. Upgrade spikingmot."
            )
        return Model(
            _build_predictor(description["predictor"], folder),
            _build(description["association"], folder),
        )
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{folder} holds no whole model: cannot read {error.filename}.") from None
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error!r}") from None


def can_save(part: Predictor | Association | Path) -> bool:
    """False for a user's own hand-written class, which a description cannot name."""
    return isinstance(part, Path) or type(part).__name__ in _PARTS


def save_model(job: Path, predictor: Predictor | Path, association: Association) -> None:
    """Write `job/model/tracker.json`, for `Tracker(model=job)`.

    A network is given as the path of its ONNX export, which must be in `job/model`: in place of
    the predictor, or as the association's runner.
    """
    description = {
        "format": FORMAT,
        "predictor": _describe(predictor),
        "association": _describe(association),
    }
    with atomic_path(job / "model" / DESCRIPTION) as path:
        path.write_text(json.dumps(description, indent=2) + "\n", encoding="utf-8")


def _describe(part: Any) -> Any:
    if isinstance(part, Path):
        return {"onnx": part.name, "sha256": _checksum(part)}
    if is_dataclass(part):
        values = {field.name: getattr(part, field.name) for field in fields(part)}
    elif hasattr(part, "_asdict"):
        values = part._asdict()
    else:
        return [_describe(item) for item in part] if isinstance(part, tuple) else part
    return {"kind": type(part).__name__} | {name: _describe(v) for name, v in values.items()}


def _build_predictor(description: dict[str, Any], folder: Path) -> Predictor:
    if "onnx" not in description:
        return _build(description, folder)
    from spikingmot.predictors.learned import LearnedPredictor

    return LearnedPredictor.load(_verified(description, folder))


def _build(description: Any, folder: Path) -> Any:
    if isinstance(description, list):
        return tuple(_build(item, folder) for item in description)
    if not isinstance(description, dict):
        return description
    if "onnx" in description:
        from spikingmot.predictors.runtime import OnnxRunner

        return OnnxRunner(_verified(description, folder))
    kind = description["kind"]
    part = getattr(import_module(f"spikingmot.{_PARTS[kind]}"), kind)
    values = {name: _build(value, folder) for name, value in description.items() if name != "kind"}
    for name, value in values.items():
        if part.__annotations__.get(name) in (float, int) and not isinstance(value, float | int):
            raise TypeError(f"{name} must be a number, not {value!r}")
    return part(**values)


def _verified(network: dict[str, str], folder: Path) -> Path:
    path = folder / Path(network["onnx"]).name
    if _checksum(path) != network["sha256"]:
        raise InputError(f"{path} is damaged: its checksum is not the one in {DESCRIPTION}.")
    return path


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
