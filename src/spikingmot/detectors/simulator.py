"""Detections made from true boxes, with the errors of a real detector. See docs/simulator.md."""

from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from spikingmot.arrays import Bools, Floats, Ints, kernel
from spikingmot.data.atomic import atomic_path
from spikingmot.data.dataset import Dataset
from spikingmot.data.download import data_folder
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence, digest
from spikingmot.detectors.base import Detector
from spikingmot.detectors.files import DetectionFiles
from spikingmot.detectors.simulator_evidence import Clutter, explain, find_overlaps, largest_overlap
from spikingmot.detectors.simulator_network import ErrorNetwork
from spikingmot.detectors.simulator_scene import (
    FEATURES,
    OWN,
    SLOTS,
    VALUES,
    Scene,
    add_edge_errors,
    edge_errors,
)
from spikingmot.errors import InputError

FIT_STEPS = 4000
MAX_EPOCHS = 40  # more passes would learn a small set by heart
MIN_MATCHES = 100
FORGET_RATE = 0.01  # clips start anywhere, so fitting must often meet an object without a past
MAX_SCORE_LOGIT = 6.0
MIN_OVERLAP_LIMIT = 0.5  # scenes without crowds do not show where a detector's suppression begins


@dataclass(frozen=True, eq=False)
class Simulator:
    network: ErrorNetwork
    clutter: Clutter
    score_range: Floats  # the real detector's lowest and highest score; both -1 if it has none
    overlap_limit: Floats  # a scalar: the IoU above which it suppresses the weaker of two boxes

    @classmethod
    def fit(
        cls,
        sequences: list[Sequence],
        detections: list[BoxTable],
        seed: int = 0,
        steps: int = FIT_STEPS,
    ) -> Self:
        """Learn how `detections` differ from the true objects of `sequences`."""
        explained = [explain(*pair) for pair in zip(sequences, detections, strict=True)]
        found = sum(int((matches[:, OWN] >= 0).sum()) for matches, _ in explained)
        if found < MIN_MATCHES:
            raise InputError(
                f"Only {found} detections lie on a true object, and the simulator needs "
                f"{MIN_MATCHES} to learn from. Check that they belong to these sequences."
            )
        from spikingmot.detectors.simulator_fitting import BATCH, fit_network  # loads torch

        rng = np.random.default_rng(seed)
        objects = [sequence.objects for sequence in sequences]
        scene = Scene(objects)
        scene.forgets |= rng.random(len(scene.objects)) < FORGET_RATE

        offsets = np.cumsum([0, *map(len, detections)])
        matches = np.concatenate([m for m, _ in explained])[scene.order]
        filled = matches >= 0
        rows, slots = np.nonzero(filled)
        chosen = matches[filled] + offsets[scene.clips[rows]]
        boxes = np.concatenate([table.boxes for table in detections])[chosen]
        scores = np.concatenate([table.scores for table in detections])[chosen]
        values = np.zeros((len(filled), SLOTS, VALUES), np.float32)
        values[rows, slots, :4] = edge_errors(scene.objects.boxes[rows], boxes)
        values[rows, slots, 4] = _score_logits(scores, rng)

        features = np.empty((len(filled), FEATURES), np.float32)
        for step in scene.steps():
            features[step] = scene.describe(step)
            scene.remember(step, filled[step], values[step])
        steps = min(steps, max(MAX_EPOCHS * len(features) // BATCH, 300))
        false_boxes = [table[free] for table, (_, free) in zip(detections, explained, strict=True)]
        overlaps = np.concatenate([largest_overlap(table) for table in detections])
        return cls(
            fit_network(features, filled, values, steps, rng),
            Clutter.collect(objects, false_boxes),
            np.array([scores.min(), scores.max()]),
            np.array(max(np.quantile(overlaps, 0.998), MIN_OVERLAP_LIMIT)),
        )

    def simulate(
        self, objects: list[BoxTable], rng: np.random.Generator, severity: ArrayLike = 1.0
    ) -> list[BoxTable]:
        """Detections for each clip of true objects. Many short clips at once are fastest.

        A detection has its object's id; extra boxes and clutter have NO_ID. `severity`, one number
        or one per clip, multiplies edge errors and how often misses and false boxes begin: 1 is
        the real detector, and at 0 only its suppression of overlapping boxes remains.
        """
        severities = np.broadcast_to(np.asarray(severity, np.float64), len(objects))
        if not np.all(np.isfinite(severities) & (severities >= 0)):
            raise InputError(f"The simulator's severity must be 0 or more, not {severity!r}.")
        if not objects:
            return []
        scene = Scene(objects)
        filled = np.empty((len(scene.objects), SLOTS), np.bool_)
        values = np.empty((len(scene.objects), SLOTS, VALUES), np.float32)
        for step in scene.steps():
            outcome = self.network.sample(scene.describe(step), severities[scene.clips[step]], rng)
            scene.remember(step, *outcome)
            filled[scene.order[step]], values[scene.order[step]] = outcome

        cuts = np.cumsum([len(table) for table in objects])[:-1]
        clips = zip(
            objects, np.split(filled, cuts), np.split(values, cuts), severities, strict=True
        )
        lowest, highest = self.score_range
        detections = []
        for truth, flags, numbers, strength in clips:
            rows, slots = np.nonzero(flags)
            source, drawn = truth[rows], numbers[rows, slots].astype(np.float64)
            drawn[slots == OWN, :4] *= strength
            on_objects = replace(
                source,
                ids=np.where(slots == OWN, source.ids, NO_ID),
                boxes=add_edge_errors(source.boxes, drawn[:, :4]),
                scores=lowest + (highest - lowest) * expit(drawn[:, 4]),
            )
            table = BoxTable.merge([on_objects, self.clutter.sample(truth, strength, rng)])
            # By score within a frame, as detectors list them: the order must not give ids away.
            table = table[np.lexsort((-table.boxes[:, 3], -table.scores, table.frames))]
            pairs = find_overlaps(table, table)
            detections.append(table[_survivors(len(table), *pairs, float(self.overlap_limit))])
        return detections

    def save(self, path: str | Path) -> None:
        arrays = asdict(self.network) | asdict(self.clutter)
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            np.savez(file, score_range=self.score_range, overlap_limit=self.overlap_limit, **arrays)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            with np.load(path, allow_pickle=False) as arrays:
                return cls(
                    ErrorNetwork(*(arrays[field.name] for field in fields(ErrorNetwork))),
                    Clutter(*(arrays[field.name] for field in fields(Clutter))),
                    arrays["score_range"],
                    arrays["overlap_limit"],
                )
        except (BadZipFile, EOFError, KeyError, ValueError) as error:
            raise InputError(f"{path} is not a saved simulator. Delete it to fit anew.") from error


@kernel
def _survivors(count: int, rows: Ints, others: Ints, overlaps: Floats, limit: float) -> Bools:
    """Non-maximum suppression, given the overlapping pairs of boxes that are listed best first."""
    kept = np.ones(count, np.bool_)
    for pair in range(len(rows)):
        if overlaps[pair] > limit and others[pair] > rows[pair] and kept[rows[pair]]:
            kept[others[pair]] = False
    return kept


def _score_logits(scores: Floats, rng: np.random.Generator) -> Floats:
    """Logits of the scores' places in their range.

    Each is spread over its rounding step, so that a density fits rounded or absent scores too.
    """
    levels = np.unique(scores)
    step = np.diff(levels).min(initial=1.0)
    places = (scores - levels[0] + step * rng.random(len(scores))) / (np.ptp(levels) + step)
    return logit(places.clip(expit(-MAX_SCORE_LOGIT), expit(MAX_SCORE_LOGIT)))


def fitted_simulator(dataset: Dataset, detector: Detector | None = None) -> Simulator:
    """The simulator of `detector` (by default the dataset's usual one), fitted on `tune` alone.

    It is kept on disk under a hash of the boxes and of the code that fits it.
    """
    sequences = dataset.sequences("tune")
    detections = (detector or DetectionFiles()).detect(dataset, "tune")
    sources = sorted(Path(__file__).parent.glob("simulator*.py"))
    tables = [*(sequence.truth for sequence in sequences), *detections]
    key = digest(tables, b"".join(source.read_bytes() for source in sources))
    path = data_folder() / "simulators" / f"{key[:20]}.npz"
    if not path.exists():
        Simulator.fit(sequences, detections).save(path)
    return Simulator.load(path)


class SimulatedDetector:
    """Imitates the detector `real` (by default the dataset's usual one) on any split."""

    def __init__(self, real: Detector | None = None, severity: float = 1.0, seed: int = 0) -> None:
        self.real = real
        self.severity = severity
        self.seed = seed

    def detect(self, dataset: Dataset, split: str) -> list[BoxTable]:
        objects = [sequence.objects for sequence in dataset.sequences(split)]
        rng = np.random.default_rng(self.seed)
        tables = fitted_simulator(dataset, self.real).simulate(objects, rng, self.severity)
        return [replace(table, ids=np.full(len(table), NO_ID)) for table in tables]
