"""Pairs a tracker's result files with their ground truth."""

from pathlib import Path

from spikingmot.data.layout import (
    find_tables,
    pick_tables,
    read_info,
    read_sequence,
    sequence_folder,
    sequence_name,
)
from spikingmot.data.mot_format import MAX_FRAME, read_tracks
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.errors import InputError


def pair_files(truth: Path, tracks: Path) -> dict[str, tuple[Path, Path]]:
    """Each sequence's ground-truth file and results file. Either argument may be a folder."""
    for path in (truth, tracks):
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    truths = find_tables(truth, "gt") if truth.is_dir() else {sequence_name(truth): truth}
    if tracks.is_dir():
        results = pick_tables(tracks, list(truths))
        return {name: (truths[name], file) for name, file in zip(truths, results, strict=True)}
    name = next(iter(truths)) if len(truths) == 1 else tracks.stem
    if name not in truths:
        raise InputError(f"{truth} holds {len(truths)} sequences, and none is named {name}.")
    return {name: (truths[name], tracks)}


def read_pair(name: str, truth_file: Path, tracks_file: Path) -> tuple[Sequence, BoxTable]:
    """A sequence and its tracks, both counting frames from 1. Files that disagree are refused."""
    sequence, tracks = read_sequence(name, truth_file), read_tracks(tracks_file)
    if not len(sequence.objects):
        raise InputError(f"{truth_file} has no box to score: it is empty, or its 7th column is 0.")
    if not len(tracks):
        return sequence, tracks
    first, last = sequence.first_frame, sequence.first_frame + sequence.length - 1
    if tracks.frames[0] < first:
        raise InputError(
            f"{tracks_file} counts frames from 0, but {truth_file} counts them from 1. "
            "Add 1 to the tracks' frames."
        )
    if first == 0 and tracks.frames[0] > 0 and tracks.frames[-1] == last + 1:
        raise InputError(
            f"{truth_file} counts frames from 0, but {tracks_file} counts them from 1. "
            "Add 1 to the ground truth's frames."
        )
    if tracks.frames[-1] > last and read_info(sequence_folder(truth_file)).length:
        raise InputError(
            f"{tracks_file} has frame {tracks.frames[-1]}, but {name}'s seqinfo.ini ends at {last}."
        )
    return sequence, tracks.window(first, MAX_FRAME + 1)
