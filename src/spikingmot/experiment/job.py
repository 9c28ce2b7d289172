"""One job: prepare, train, track, score, count energy, log."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from omegaconf import DictConfig, OmegaConf

from spikingmot.data.atomic import atomic_path
from spikingmot.data.layout import pick_tables
from spikingmot.data.mot_format import read_tracks, write_table
from spikingmot.data.sequence import BoxTable
from spikingmot.errors import InputError
from spikingmot.evaluation.prediction import prediction_error
from spikingmot.experiment.association import (
    check_association,
    export_association,
    prepare_association,
)
from spikingmot.experiment.config import plain
from spikingmot.experiment.inputs import Inputs, load_inputs
from spikingmot.experiment.predictor import prepare_predictor
from spikingmot.predictors.base import Predictor
from spikingmot.tracking.assignment import Matching
from spikingmot.tracking.association import Association
from spikingmot.tracking.model import can_save, save_model
from spikingmot.tracking.offline import finish

if TYPE_CHECKING:
    from spikingmot.predictors.network import MotionNetwork
    from spikingmot.tracking.pairs.network import PairNetwork

FORMAT = 1
WARM_UP_FRAMES = 10

Metrics = dict[str, Any]

log = logging.getLogger(__name__)


def run_job(cfg: DictConfig, folder: Path, run: Any = None) -> Metrics:
    """Run a job and fill its folder. Training logs to the W&B `run`, if there is one."""
    metrics, tracks = evaluate(cfg, folder, run)
    for name, table in tracks.items():
        write_table(folder / "tracks" / f"{name}.txt", table)
    with atomic_path(folder / "config.yaml") as path:
        OmegaConf.save(metrics["config"], path)
    with atomic_path(folder / "metrics.json") as path:
        path.write_text(json.dumps(metrics, indent=2) + "\n")
    return metrics


def evaluate(cfg: DictConfig, folder: Path, run: Any = None) -> tuple[Metrics, dict[str, BoxTable]]:
    """A job's metrics and each sequence's tracks. Only checkpoints and the model are written."""
    inputs = load_inputs(cfg)
    header = {"format": FORMAT, "seed": cfg.seed, "config": plain(cfg)}
    if cfg.tracks is None:
        tracks, measures = _run_tracker(cfg, inputs, folder, run)
    else:
        tracks = _import_tracks(Path(str(cfg.tracks)).expanduser(), inputs)
        measures = dict.fromkeys(["params", "energy_mj", "spike_rate", "fps"])
    steps = cfg.offline.repair_ids, cfg.offline.fill_gaps
    tracks = [finish(t, s.fps, *steps) for t, s in zip(tracks, inputs.sequences, strict=True)]
    if cfg.search:
        return header | {"HOTA": inputs.scorer.hota(tracks)}, {}
    scores = inputs.scorer.score(tracks)
    check = inputs.check_names
    halves = {"check": scores.summary(check) if check else None, "check_sequences": check}
    names = (sequence.name for sequence in inputs.sequences)
    metrics = header | scores.summary() | measures | halves | scores.as_metrics()
    return metrics, dict(zip(names, tracks, strict=True))


def _run_tracker(
    cfg: DictConfig, inputs: Inputs, folder: Path, run: Any
) -> tuple[list[BoxTable], Metrics]:
    detections = inputs.detections  # first, so that a missing file costs no training
    check_association(cfg)
    predictor, motion_network = prepare_predictor(cfg, folder, run)
    association, pair_network = prepare_association(cfg, predictor, folder, run)
    log.info(f"Tracking {len(inputs.sequences)} sequences of {inputs.dataset.name} {cfg.split}")
    with _accelerated(motion_network, cfg):
        tracks, fps = _track(inputs, predictor, association)
        if cfg.search:
            return tracks, {}
        error = prediction_error(predictor, inputs.sequences, detections)
    from spikingmot.experiment.cost import count_cost  # loads torch, which a trial may not need

    networks: list[Any] = [net for net in (motion_network, pair_network) if net is not None]
    measures = {
        "prediction_error": error,
        "fps": fps,
        **count_cost(cfg, inputs, predictor, association, networks),
    }
    if cfg.export:
        _export(folder, predictor, motion_network, association, pair_network)
    return tracks, measures


@contextmanager
def _accelerated(network: MotionNetwork | None, cfg: DictConfig) -> Iterator[None]:
    """Lend `network` to the GPU, if there is one. Counting and export want it on the CPU."""
    if network is not None and cfg.train.get("accelerator") != "cpu":
        import torch

        network.to("cuda" if torch.cuda.is_available() else "cpu")
    yield
    if network is not None:
        network.cpu()


def _track(
    inputs: Inputs, predictor: Predictor, association: Association
) -> tuple[list[BoxTable], float]:
    """The tracks, and the frames a second at which the loop made them."""
    # Load the kernels first, with those of the solver, which only a knot of pairs calls for.
    inputs.track(predictor, association, inputs.subset(1, WARM_UP_FRAMES))
    Matching(2, 2).assign(np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([3.0, 2.0, 2.0]))
    everything = dict(enumerate(inputs.sequences))
    wall, cpu = time.perf_counter(), time.process_time()
    tracks = inputs.track(predictor, association, everything)
    # Wall time counts other programs' turns, and processor time counts each thread.
    seconds = min(time.perf_counter() - wall, time.process_time() - cpu)
    return tracks, sum(sequence.length for sequence in inputs.sequences) / max(seconds, 1e-6)


def _import_tracks(folder: Path, inputs: Inputs) -> list[BoxTable]:
    """Another tracker's result files, numbered as the whole videos are."""
    files = pick_tables(folder, [sequence.name for sequence in inputs.sequences])
    tracks = []
    for sequence, file in zip(inputs.sequences, files, strict=True):
        table = read_tracks(file)
        if sequence.first_frame > 0 and len(table) and table.frames[0] == 0:
            raise InputError(f"{file} counts frames from 0. Add 1 to them, as in the ground truth.")
        # Trackers that ran on MOT17's second halves alone count those frames from 1.
        whole_video = sequence.first_frame < 1 or table.frames.max(initial=0) > sequence.length
        tracks.append(table.window(sequence.first_frame if whole_video else 1, sequence.length))
    return tracks


def _export(
    folder: Path,
    predictor: Predictor,
    network: MotionNetwork | None,
    association: Association,
    pair_network: PairNetwork | None,
) -> None:
    """Write `folder/model`, for `Tracker(model=folder)`."""
    saved = predictor if network is None else folder / "model" / "predictor.onnx"
    if not (can_save(saved) and can_save(association)):
        log.info("No model is exported, since its description cannot name a class of your own.")
        return
    if network is not None and isinstance(saved, Path):
        from spikingmot.training.export import export_motion

        export_motion(network, saved)
    save_model(folder, saved, export_association(association, pair_network, folder))
