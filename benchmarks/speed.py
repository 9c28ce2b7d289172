"""Times SpikingMOT beside roboflow's `trackers` and `trackforge`, on one thread, as Markdown.

python benchmarks/speed.py [benchmarks] [crowds] [start] [command] [endurance]
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before NumPy starts its threads

import argparse
import gc
import subprocess
import sys
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import contenders
import numpy as np
import psutil

from spikingmot.data.dancetrack import DanceTrack
from spikingmot.data.mot17 import MOT17
from spikingmot.data.mot_format import write_table
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.data.sportsmot import SportsMOT
from spikingmot.data.synthetic import generate_scene, noisy_detections
from spikingmot.detectors.files import DetectionFiles
from spikingmot.evaluation.scoring import Scorer

BASELINE = "roboflow bytetrack"
FEW = ["ours default", "ours bytetrack", BASELINE, "trackforge bytetrack"]
OTHERS = ["ours sort", "ours ocsort", "ours botsort"] + [
    f"roboflow {name}" for name in contenders.ROBOFLOW if name != "bytetrack"
]
SEED = 2027  # of scenes that nothing was trained or tuned on

Video = tuple[Sequence, BoxTable]


def print_table(title: str, header: str, rows: list[str]) -> None:
    rule = " | ".join("---" for _ in header.split("|"))
    print(
        f"\n### {title}\n", *(f"| {row} |" for row in (header, rule, *rows)), sep="\n", flush=True
    )


def frames_of(video: Video) -> list[tuple[np.ndarray, np.ndarray]]:
    sequence, table = video
    scores = np.abs(table.scores)  # the peers do not know -1 for "no score"
    starts = table.frame_starts(sequence.length)
    return [(table.boxes[a:b], scores[a:b]) for a, b in pairwise(starts)]


def run(name: str, video: Video) -> tuple[list[float], BoxTable]:
    """The seconds of each call of `update`, and the tracks."""
    contender, frames = contenders.start(name, video[0].fps), frames_of(video)
    calls = [contender.arguments(*frame) for frame in frames]
    seconds, results = [], []
    gc.disable()  # or a tracker that returns many objects pays for our keeping them
    for arguments in calls:
        begun = time.thread_time()  # leaves out the turns of other programs
        results.append(contender.update(*arguments))
        seconds.append(time.thread_time() - begun)
    gc.enable()
    found = [contender.tracks(result, f[0]) for result, f in zip(results, frames, strict=True)]
    ids, boxes = (np.concatenate(column) for column in zip(*found, strict=True))
    numbers = np.repeat(np.arange(len(found)) + 1, [len(own) for own, _ in found])
    return seconds, BoxTable.build(numbers, boxes, ids)[ids != NO_ID]


def compare(label: str, names: list[str], videos: list[Video]) -> list[str]:
    """The trackers take turns on each video, so that a slow spell of the machine hits all alike."""
    for name in names:
        run(name, scene(12, 20))  # loads code
    turns = [{name: run(name, video) for name in names} for video in videos]
    seconds = {name: np.concatenate([turn[name][0] for turn in turns]) for name in names}
    scorer, rows = Scorer([sequence for sequence, _ in videos]), []
    for name, taken in seconds.items():
        hota = scorer.hota([turn[name][1] for turn in turns])
        median, tail = np.percentile(taken, [50, 99]) * 1e6
        ratio = seconds[BASELINE].sum() / taken.sum()
        figures = f"{1 / taken.mean():,.0f} | {ratio:.2f} | {median:,.0f} | {tail:,.0f}"
        rows.append(f"{label} | {name} | {hota:.1f} | {figures}")
    return rows


COLUMNS = "Tracker | HOTA | Frames/s | × roboflow bytetrack | Median µs | 99th percentile µs"


def scene(objects: int, length: int) -> Video:
    sequence = generate_scene(SEED, objects, length)
    return sequence, noisy_detections(sequence, SEED)


def validation(dataset: DanceTrack | SportsMOT | MOT17) -> list[Video]:
    return list(zip(dataset.sequences("val"), DetectionFiles().detect(dataset, "val"), strict=True))


def benchmarks() -> None:
    rows = []
    for dataset in (DanceTrack(), SportsMOT(), MOT17()):
        names = sorted([*FEW, *OTHERS, f"ours {dataset.name}"])
        rows += compare(dataset.name, names, validation(dataset))
    crowded = [video for video in validation(MOT17()) if video[0].name.startswith("MOT17-04")]
    print_table("Real detections", f"Input | {COLUMNS}", rows + compare("MOT17-04", FEW, crowded))


def crowds() -> None:
    sizes = {1: 2000, 10: 1000, 30: 500, 100: 300, 300: 200, 1000: 200}
    rows = [row for n, length in sizes.items() for row in compare(f"{n}", FEW, [scene(n, length)])]
    print_table("Generated scenes", f"Objects | {COLUMNS}", rows)


def launch(*command: str | Path) -> tuple[float, str]:
    """A program's wall seconds, the better of two runs, and what it printed."""
    outcomes = []
    for _ in range(2):
        begun = time.perf_counter()
        done = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parent)
        outcomes.append((time.perf_counter() - begun, done.stdout.decode()))
    return min(outcomes)


def start() -> None:
    program = (
        "import contenders, numpy, psutil, sys; c = contenders.start(sys.argv[1], 30); "
        "c.update(*c.arguments(numpy.array([[0., 0, 9, 9]]), numpy.ones(1))); "
        "print(psutil.Process().memory_info().rss)"
    )
    outcomes = {name: launch(sys.executable, "-c", program, name) for name in FEW}
    rows = [f"{name} | {s:.2f} | {int(rss) / 1e6:.0f}" for name, (s, rss) in outcomes.items()]
    print_table("From a new process to its first result", "Tracker | Seconds | Memory, MB", rows)


def command() -> None:
    scripts, rows = Path(sys.executable).parent, []
    for objects, length in ((1, 1000), (10, 1000), (10, 10_000), (1000, 100)):
        with TemporaryDirectory() as folder:
            source, output = Path(folder, "det.txt"), Path(folder, "tracks.txt")
            table = scene(objects, length)[1]
            write_table(source, replace(table, ids=np.ones(len(table), int)))
            ours = [scripts / "spikingmot", "track", source, "-o", output, "--model"]
            theirs = [scripts / "trackers", "track", "--detections", source, "--overwrite"]
            commands = [*ours, "default"], [*ours, "bytetrack"], [*theirs, "--mot-output", output]
            seconds = " | ".join(f"{launch(*words)[0]:.2f}" for words in commands)
        rows.append(f"{objects} | {length:,} | {seconds}")
    print_table("Command lines, in seconds", f"Objects | Frames | {' | '.join(FEW[:3])}", rows)


def endurance() -> None:
    frames, rows = frames_of(scene(5, 10_000)), []
    update = contenders.start("ours default", 25).update
    for lap in range(1, 101):
        begun = time.thread_time()
        for frame in frames:
            update(*frame)
        if lap in (1, 10, 50, 100):
            micros = (time.thread_time() - begun) / len(frames) * 1e6
            megabytes = psutil.Process().memory_info().rss / 1e6
            rows.append(f"{lap * len(frames):,} | {micros:.0f} | {megabytes:.0f}")
    print_table("One `default` tracker, five objects", "Frames | µs a frame | Memory, MB", rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (benchmarks, crowds, start, command, endurance)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", type=parts.__getitem__, help="all of them by default")
    for part in parser.parse_args().parts or parts.values():
        part()
