"""The archives that the benchmarks' evaluation servers take."""

import logging
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from spikingmot.data.atomic import atomic_path
from spikingmot.data.layout import video_name
from spikingmot.data.mot_format import read_tracks, write_table
from spikingmot.data.seadronessee import frame_indices
from spikingmot.data.sequence import BoxTable
from spikingmot.errors import InputError

# What each benchmark's sequences are called, and how many its server asks for.
_SEQUENCES = {
    "dancetrack": (r"dancetrack\d{4}", 35),
    "sportsmot": (r"v_.+_c\d{3}", 150),
    "mot17": (r"MOT17-\d\d(-DPM|-FRCNN|-SDP)?", 14),
    "seadronessee": (r"([a-z]+_)?\d+", 19),
}

log = logging.getLogger(__name__)


def benchmark_of(names: list[str]) -> str:
    """The benchmark whose sequences are named like these."""
    for benchmark, (pattern, _) in _SEQUENCES.items():
        strays = [name for name in names if not re.fullmatch(pattern, name)]
        if not strays:
            return benchmark
        if len(strays) < len(names):
            raise InputError(f"{strays[0]} is not named like the other {benchmark} sequences.")
    raise InputError(
        f"{names[0]} is not named like a benchmark's sequence: dancetrack0003, "
        "v_-9kabh1K8UA_c008, MOT17-01-SDP or, for SeaDronesSee, a video id."
    )


def write_submission(path: Path, files: dict[str, Path], annotations: Path | None = None) -> str:
    """Check each sequence's tracks and zip them, as the benchmark that this returns wants them."""
    benchmark = benchmark_of(list(files))
    if (benchmark == "seadronessee") != (annotations is not None):
        raise InputError(
            "SeaDronesSee, and no other benchmark, needs the split's annotations JSON."
        )
    tables = {name: _read(file) for name, file in files.items()}
    if annotations:
        tables = _in_video_frames(tables, annotations)
    videos, wanted = len({video_name(name) for name in tables}), _SEQUENCES[benchmark][1]
    if videos != wanted:
        log.warning(f"The {benchmark} server expects {wanted} videos, and these are {videos}.")
    if benchmark == "mot17":
        tables = {
            f"{video}-{detector}": tables.get(f"{video}-{detector}", table)
            for video, table in ((video_name(name), table) for name, table in tables.items())
            for detector in ("DPM", "FRCNN", "SDP")
        }
    inside = "tracker/" if benchmark == "dancetrack" else ""
    with (
        atomic_path(path) as temporary,
        ZipFile(temporary, "w", ZIP_DEFLATED) as archive,
        TemporaryDirectory() as folder,
    ):
        for name, table in tables.items():
            text = Path(folder, "tracks.txt")
            write_table(text, table, box_only=benchmark == "seadronessee")
            archive.write(text, f"{inside}{name}.txt")
    return benchmark


def _read(file: Path) -> BoxTable:
    """The servers run TrackEval, which refuses frame 0 and classes above 1."""
    tracks = read_tracks(file)
    if len(tracks) and tracks.frames[0] == 0:
        raise InputError(f"{file} counts frames from 0, but the benchmarks count them from 1.")
    return replace(tracks, classes=np.ones_like(tracks.classes))


def _in_video_frames(tables: dict[str, BoxTable], annotations: Path) -> dict[str, BoxTable]:
    """Name SeaDronesSee's tables by video id, and number their frames by `frame_index`."""
    indices, renumbered = frame_indices(annotations), {}
    for name, table in tables.items():
        video = int(name.rpartition("_")[2])
        if str(video) in renumbered:
            raise InputError(
                f"{name} is a second file for video {video}. Pack one split at a time."
            )
        if video not in indices or table.frames.max(initial=0) > len(indices[video]):
            raise InputError(f"{annotations} lacks video {video}, or some of the frames of {name}.")
        renumbered[str(video)] = replace(table, frames=np.array(indices[video])[table.frames - 1])
    return renumbered
