"""Which pairs are plausible enough to score. Each detection has a bounded number of them."""

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints, kernel
from spikingmot.boxes import overlapping_pairs
from spikingmot.data.sequence import NO_ID
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.tracks import CLASS, ID, MISSES, STREAM

NEW = -1  # in place of a track: the pair that asks whether a detection is a new object

# Distances are in box sides. An explained detection is offered only to tracks that are on it.
NEAR, NEAR_TRACKS = 1.0, 4
FAR, FAR_TRACKS = 1.0, 6
FAR_GROWTH = 5.0  # further, per square root of the seconds since the track was seen
PLAIN_IOU, PLAIN_SCORE = 0.7, 0.8
_ANCHORS = (at.LAST, at.PREDICTED, at.CARRIED, at.STEADY, at.CRUISING, at.SETTLED)


@kernel
def distance(references: Floats, track: int, reference: int, boxes: Floats, row: int) -> float:
    """The mean offset of the vertical edges plus that of the horizontal ones, in box sides."""
    total = 0.0
    for axis in range(2):
        low, high = references[track, reference, axis], references[track, reference, axis + 2]
        offsets = abs(boxes[row, axis] - low) + abs(boxes[row, axis + 2] - high)
        total += offsets / (high - low + boxes[row, axis + 2] - boxes[row, axis])
    return total


@kernel
def candidate_pairs(
    references: Floats,
    life: Ints,
    scenes: Floats,
    boxes: Floats,
    classes: Ints,
    streams: Ints,
    explained: Bools,
) -> tuple[Ints, Ints]:
    """The pairs' tracks, or `NEW`, and their detections, in order of detection."""
    nearest = np.empty((len(boxes), FAR_TRACKS), np.int64)
    distances = np.full((len(boxes), FAR_TRACKS), np.inf)
    track_streams = life[:, STREAM].copy()
    for is_near in (True, False):
        rows = np.flatnonzero(explained == is_near)
        if not len(rows):
            continue
        limits = np.full(len(life), NEAR)
        for track in range(0 if is_near else len(life)):
            unseen = (life[track, MISSES] + 1) * scenes[life[track, STREAM], at.FRAME_SECONDS]
            limits[track] = FAR + FAR_GROWTH * np.sqrt(unseen)
        gates = _gates(references, limits)
        tracks, places = overlapping_pairs(gates, track_streams, boxes[rows], streams[rows])
        for pair, track in enumerate(tracks):
            row = rows[places[pair]]
            if life[track, CLASS] == classes[row]:
                gap = np.inf
                for anchor in _ANCHORS:
                    gap = min(gap, distance(references, track, anchor, boxes, row))
                if gap < limits[track]:
                    # Against its limit, so that long-lost tracks do not crowd out fresh ones.
                    rank = gap if is_near else gap * np.sqrt(limits[track])
                    _insert(nearest, distances, row, track, rank)

    pairs, count = np.empty((2, len(boxes) * (FAR_TRACKS + 1)), np.int64), 0
    for row in range(len(boxes)):
        for place in range(NEAR_TRACKS if explained[row] else FAR_TRACKS):
            if distances[row, place] < np.inf:
                pairs[0, count], pairs[1, count] = nearest[row, place], row
                count += 1
        if not explained[row]:
            pairs[0, count], pairs[1, count] = NEW, row
            count += 1
    return pairs[0, :count].copy(), pairs[1, :count].copy()


@kernel
def _gates(references: Floats, limits: Floats) -> Floats:
    """For each track, the area that a box of its size overlaps if it is within the limit."""
    gates = np.empty((len(limits), 4))
    for track, limit in enumerate(limits):
        for axis in range(2):
            gates[track, axis], gates[track, axis + 2] = np.inf, -np.inf
            for anchor in _ANCHORS:
                low, high = references[track, anchor, axis], references[track, anchor, axis + 2]
                margin = (limit - 1) * (high - low)
                gates[track, axis] = min(gates[track, axis], low - margin)
                gates[track, axis + 2] = max(gates[track, axis + 2], high + margin)
    return gates


@kernel
def _insert(nearest: Ints, distances: Floats, row: int, track: int, gap: float) -> None:
    """Put `track` in its place among the detection's nearest, if it is one of them."""
    for place in range(FAR_TRACKS):
        if gap < distances[row, place]:
            gap, distances[row, place] = distances[row, place], gap
            track, nearest[row, place] = nearest[row, place], track


@kernel
def open_questions(
    tracks: Ints, detections: Ints, life: Ints, guesses: Ints, ious: Floats, scores: Floats
) -> Ints:
    """The pairs that need the network: all but close, confident ones that have no rival."""
    of_track, of_detection = np.zeros(len(life), np.int64), np.zeros(len(scores), np.int64)
    for pair, track in enumerate(tracks):
        of_detection[detections[pair]] += 1
        if track != NEW:
            of_track[track] += 1
    is_open = np.ones(len(tracks), np.bool_)
    for pair, track in enumerate(tracks):
        row = detections[pair]
        if track != NEW and track == guesses[row] and of_track[track] == of_detection[row] == 1:
            is_plain = ious[row] > PLAIN_IOU and scores[row] > PLAIN_SCORE
            is_open[pair] = not (is_plain and life[track, ID] != NO_ID)
    return np.flatnonzero(is_open)


@kernel
def rival_groups(tracks: Ints, detections: Ints, track_count: int) -> Ints:
    """(pairs, 2) labels, which pairs of one track share in column 0, and of one detection in 1.

    A label is the flat index of its first use, so labels need no counter, and lists of pairs can
    be joined by adding an offset.
    """
    groups = np.empty((len(tracks), 2), np.int64)
    of_track = np.full(track_count, -1)
    for pair, track in enumerate(tracks):
        if track != NEW and of_track[track] < 0:
            of_track[track] = 2 * pair
        groups[pair, 0] = 2 * pair if track == NEW else of_track[track]
        continues = pair > 0 and detections[pair] == detections[pair - 1]
        groups[pair, 1] = groups[pair - 1, 1] if continues else 2 * pair + 1
    return groups
