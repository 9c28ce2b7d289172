"""Moments at which two true objects pass each other, and whether a tracker keeps their ids."""

from typing import NamedTuple

import numpy as np

from spikingmot.boxes import overlapping_pairs, paired_iou
from spikingmot.data.sequence import NO_ID, BoxTable, Sequence

MIN_OVERLAP = 0.5  # of the two objects at the crossing, and of a track with the object it covers
REACH_SECONDS = 1.0


class Crossing(NamedTuple):
    overlap: float
    objects: tuple[int, int]
    first: int  # frames before and after it, at which the ids are compared
    last: int


def find_crossings(sequence: Sequence) -> list[Crossing]:
    """Peaks in the overlap of two objects that are apart a second before and after."""
    truth, reach = sequence.objects, round(REACH_SECONDS * sequence.fps)
    a, b = overlapping_pairs(truth.boxes, truth.frames, truth.boxes, truth.frames)
    overlaps = paired_iou(truth.boxes, a, truth.boxes, b)
    close = np.flatnonzero((truth.ids[a] < truth.ids[b]) & (overlaps >= MIN_OVERLAP))
    moments = {
        (int(truth.ids[a[k]]), int(truth.ids[b[k]]), int(truth.frames[a[k]])): float(overlaps[k])
        for k in close[np.argsort(-overlaps[close], kind="stable")]
    }
    present = set(zip(truth.ids.tolist(), truth.frames.tolist(), strict=True))
    crossings, taken = [], set()
    for (one, other, frame), overlap in moments.items():
        if (one, other, frame) in taken:
            continue
        first, last = frame - reach, frame + reach
        taken |= {(one, other, near) for near in range(first, last + 1)}
        seen = all((i, end) in present for i in (one, other) for end in (first, last))
        if seen and (one, other, first) not in moments and (one, other, last) not in moments:
            crossings.append(Crossing(overlap, (one, other), first, last))
    return crossings


def covering_ids(truth: BoxTable, tracks: BoxTable, crossing: Crossing) -> list[list[int]]:
    """For each of the two objects, the id of the box on it before and after, or `NO_ID`."""

    def covering(identity: int, frame: int) -> int:
        own = truth[(truth.ids == identity) & (truth.frames == frame)]
        found = tracks[tracks.frames == frame]
        rows = np.arange(len(found))
        overlaps = paired_iou(own.boxes, np.zeros_like(rows), found.boxes, rows)
        covered = overlaps.max(initial=0) >= MIN_OVERLAP
        return int(found.ids[overlaps.argmax()]) if covered else NO_ID

    return [[covering(i, crossing.first), covering(i, crossing.last)] for i in crossing.objects]


def keeps_ids(truth: BoxTable, tracks: BoxTable, crossing: Crossing) -> bool:
    return all(before == after != NO_ID for before, after in covering_ids(truth, tracks, crossing))
