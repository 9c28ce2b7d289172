"""How closely the simulator follows each real detector, and how fast it runs.

python benchmarks/simulator.py [--split check] [dancetrack sportsmot mot17 mot17_yolov10]
"""

import argparse
import time

import numpy as np
import pandas as pd

from spikingmot.data.augment import MILD
from spikingmot.data.dancetrack import DanceTrack
from spikingmot.data.mot17 import MOT17
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.data.sportsmot import SportsMOT
from spikingmot.detectors.files import DetectionFiles
from spikingmot.detectors.simulator import fitted_simulator
from spikingmot.detectors.simulator_evidence import explain, largest_overlap
from spikingmot.detectors.simulator_scene import ERROR_UNITS, EXTRA, OWN, edge_errors
from spikingmot.evaluation.scoring import Scorer
from spikingmot.predictors.kalman import KalmanPredictor
from spikingmot.tracking.batch import track_sequences
from spikingmot.tracking.classical import bytetrack

DETECTORS = {
    "dancetrack": (DanceTrack, None),
    "sportsmot": (SportsMOT, None),
    "mot17": (MOT17, None),
    "mot17_yolov10": (MOT17, "yolov10"),
}


def outcomes(sequence: Sequence, detections: BoxTable) -> pd.DataFrame:
    """One row per true box, in order of object and frame."""
    objects = sequence.objects
    matches, clutter = explain(sequence, detections)
    own, found = detections[matches[:, OWN]], matches[:, OWN] >= 0
    errors = edge_errors(objects.boxes, own.boxes) / ERROR_UNITS
    columns = {
        "object": [f"{sequence.name} {identity}" for identity in objects.ids],
        "overlap": largest_overlap(objects),
        "found": found,
        "extra": matches[:, EXTRA] >= 0,
        "clutter": clutter.sum() / len(objects),
        "left": np.where(found, errors[:, 0], np.nan),
        "bottom": np.where(found, errors[:, 3], np.nan),
        "score": np.where(found, own.scores, np.nan),
    }
    return pd.DataFrame(columns).astype({"found": float, "extra": float})


def statistics(sequences: list[Sequence], detections: list[BoxTable]) -> dict[str, float]:
    table = pd.concat(map(outcomes, sequences, detections), ignore_index=True)

    def persistence(column: str, frames: int) -> float:
        return table[column].corr(table.groupby("object")[column].shift(frames))

    tracks = track_sequences(KalmanPredictor(), bytetrack(), sequences, detections)
    scores = Scorer(sequences).score(tracks).summary()
    overlaps = np.concatenate([largest_overlap(table) for table in detections])
    return {
        "recall, IoU with a neighbour under 0.2": table.found[table.overlap < 0.2].mean(),
        "recall, 0.2 to 0.6": table.found[table.overlap.between(0.2, 0.6)].mean(),
        "recall, over 0.6": table.found[table.overlap > 0.6].mean(),
        "extra boxes per object": table.extra.mean(),
        "clutter per object": table.clutter.mean(),
        "boxes with IoU over 0.7 with another": (overlaps > 0.7).mean(),
        "left edge error, deviation": table.left.std(),
        "left edge error, median size": table.left.abs().median(),
        "bottom edge error, deviation": table.bottom.std(),
        "score, mean": table.score.mean(),
        "score, deviation": table.score.std(),
        "correlation after 1 frame: left edge": persistence("left", 1),
        "correlation after 10 frames: left edge": persistence("left", 10),
        "correlation after 1 frame: found": persistence("found", 1),
        "correlation after 10 frames: found": persistence("found", 10),
        "correlation after 1 frame: extra": persistence("extra", 1),
    } | {name: scores[name] for name in ("HOTA", "DetA", "AssA", "IDSW")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detectors", nargs="*", default=list(DETECTORS))
    parser.add_argument("--split", default="tune", choices=["tune", "check"])
    arguments = parser.parse_args()
    columns = {}
    for name in arguments.detectors:
        make_dataset, source = DETECTORS[name]
        dataset, detector, rng = make_dataset(), DetectionFiles(source), np.random.default_rng(0)
        sequences = dataset.sequences(arguments.split)
        start = time.process_time()
        simulator = fitted_simulator(dataset, detector)
        print(f"{name}: fitted or loaded in {time.process_time() - start:.1f} s")
        simulated = simulator.simulate([sequence.objects for sequence in sequences], rng)
        columns[name, "real"] = statistics(sequences, detector.detect(dataset, arguments.split))
        columns[name, "simulated"] = statistics(sequences, simulated)

        clips = [MILD.clip(sequences, 128, rng).objects for _ in range(200)]
        start = time.process_time()
        simulator.simulate(clips, rng)
        rate = sum(map(len, clips)) / (time.process_time() - start)
        print(f"{name}: {rate:,.0f} true boxes a second, 200 clips at once")
    print(pd.DataFrame(columns).round(3).to_string())


if __name__ == "__main__":
    main()
