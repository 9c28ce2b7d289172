"""The scenes and simulated detectors that a job's pair network trains on."""

from typing import Any

from omegaconf import DictConfig

from spikingmot.data.augment import MILD, WIDE
from spikingmot.data.synthetic import Synthetic
from spikingmot.detectors.oracle import Oracle
from spikingmot.detectors.simulator import SimulatedDetector, Simulator, fitted_simulator
from spikingmot.errors import InputError
from spikingmot.experiment.config import build, named_settings, plain
from spikingmot.experiment.datasets import open_dataset
from spikingmot.training.pair_data import Footage

AUGMENTATIONS = {"mild": MILD, "wide": WIDE}
OWN_SEVERITY = (0.8, 1.3)


def describe_footage(cfg: DictConfig) -> dict[str, Any]:
    """The settings of each dataset and detector. Without lists, they are the job's own."""
    train, own = plain(cfg.association.train), plain(cfg.dataset)
    scenes = [
        {"dataset": named_settings("dataset", name), "share": share}
        for name, share in (train["scenes"] or {}).items()
        if share
    ]
    detectors = [
        {
            "dataset": named_settings("dataset", entry["dataset"]),
            "detector": named_settings("detector", "files") | {"source": entry.get("source")},
            "severity": entry["severity"],
        }
        for entry in (train["detectors"] or {}).values()
        if entry and train["scenes"].get(entry["dataset"])
    ]
    own_detector = {"dataset": own, "detector": plain(cfg.detector), "severity": [*OWN_SEVERITY]}
    return {
        "scenes": scenes or [{"dataset": own, "share": 1}],
        "detectors": detectors or [own_detector],
    }


def prepare_footage(cfg: DictConfig) -> list[Footage]:
    name = cfg.association.train.augmentation
    if name not in AUGMENTATIONS:
        raise InputError(f"Unknown augmentation {name!r}. Choose from {', '.join(AUGMENTATIONS)}.")
    described = describe_footage(cfg)
    simulators = [(_simulator(entry), tuple(entry["severity"])) for entry in described["detectors"]]
    footage = []
    for entry in described["scenes"]:
        dataset = open_dataset(entry["dataset"])
        sequences = [sequence for sequence in dataset.sequences("train") if len(sequence.objects)]
        if not sequences:
            raise InputError(f"The train split of {dataset.name} has no labelled objects.")
        # Scenes meet every detector, but most often those that were fitted on their own kind.
        pairs = zip(simulators, described["detectors"], strict=True)
        native = [simulator for simulator, d in pairs if d["dataset"] == entry["dataset"]]
        footage.append(
            Footage(sequences, AUGMENTATIONS[name], simulators + 2 * native, entry["share"])
        )
    return footage


def _simulator(entry: dict[str, Any]) -> Simulator:
    detector = build(entry["detector"], "detector")
    if isinstance(detector, Oracle):  # labels alone have no errors to learn: use generic ones
        return fitted_simulator(Synthetic())
    real = detector.real if isinstance(detector, SimulatedDetector) else detector
    return fitted_simulator(open_dataset(entry["dataset"]), real)
