"""Runs the loop over many sequences at once, so that a network is called once per frame."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.boxes import is_proper
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence
from spikingmot.errors import InputError
from spikingmot.predictors.base import Predictor
from spikingmot.tracking.association import Association
from spikingmot.tracking.loop import TrackingLoop
from spikingmot.tracking.scores import rescale
from spikingmot.tracking.tracks import Detections


def track_sequences(
    predictor: Predictor,
    association: Association,
    sequences: list[Sequence],
    detections: list[BoxTable],
    camera_motion: bool = False,
    embeddings: list[Floats] | None = None,
) -> list[BoxTable]:
    """The detections of each sequence that were given an id, with it.

    Args:
        camera_motion: Compensate with the sequences' `warps`.
        embeddings: For each sequence, one row per detection, for associations that use appearance.
    """
    loop = TrackingLoop(predictor, association, np.array([s.fps for s in sequences], float))
    warps = _stack_warps(sequences) if camera_motion else None
    lengths = np.array([sequence.length for sequence in sequences])
    ids = np.full(sum(map(len, detections)), NO_ID)
    for frame, (rows, found) in enumerate(interleave(detections, lengths.max(), embeddings)):
        ids[rows] = loop.step(found, None if warps is None else warps[frame])
        for stream in np.flatnonzero(lengths == frame + 1):
            loop.close(int(stream))
    ends = np.cumsum([len(table) for table in detections])
    return [
        replace(table, ids=own_ids)[own_ids != NO_ID]
        for table, own_ids in zip(detections, np.split(ids, ends[:-1]), strict=True)
    ]


def interleave(
    tables: list[BoxTable], length: int, embeddings: list[Floats] | None = None
) -> Iterator[tuple[Ints, Detections]]:
    """Each frame's proper boxes from all `tables`, and their rows in the tables laid end to end."""
    frames, boxes, scores, classes = (
        np.concatenate([getattr(table, name) for table in tables])
        for name in ("frames", "boxes", "scores", "classes")
    )
    streams = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
    appearance = None if embeddings is None else np.concatenate(embeddings)
    order = np.argsort(frames, kind="stable")
    order = order[is_proper(boxes)[order]]
    everything = Detections(boxes, scores, classes, streams, appearance).take(order)
    starts = np.searchsorted(frames[order], np.arange(1, length + 2))
    peaks = np.zeros(len(tables))
    for frame in range(length):
        rows = slice(starts[frame], starts[frame + 1])
        found = everything.take(rows)
        yield order[rows], found._replace(scores=rescale(found.scores, found.streams, peaks))


def _stack_warps(sequences: list[Sequence]) -> Floats:
    """(frames, streams, 2, 3), with no motion after a sequence's end."""
    warps = np.tile(np.eye(2, 3), (max(s.length for s in sequences), len(sequences), 1, 1))
    for stream, sequence in enumerate(sequences):
        if sequence.warps is None:
            raise InputError(f"{sequence.name} has no camera motion. Track it without that option.")
        warps[: sequence.length, stream] = sequence.warps
    return warps
