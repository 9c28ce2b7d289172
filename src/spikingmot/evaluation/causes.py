"""Where a run's HOTA went: its errors are put right by cause, and each step is scored."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Ints
from spikingmot.boxes import overlapping_pairs, paired_iou
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.evaluation.scoring import Scorer, without_distractors
from spikingmot.tracking.assignment import UNMATCHED, Matching, connected_groups

SWAPS, BREAKS = "swaps at crossings", "breaks after occlusion"
CAUSES = {
    "false boxes": "boxes that cover no object",
    SWAPS: "an id passes from one object to another",
    BREAKS: "an object gets an id that no other has had",
    "late starts": "an object's frames before its first box",
    "misses": "its later frames without a box, or all of them",
    "loose boxes": "boxes that do not fit their object exactly",
}
MIN_OVERLAP = 0.3


class Moment(NamedTuple):
    """An object changes id. `weight` is the shorter of its runs under the two ids, in frames."""

    sequence: str
    cause: str
    last_frame: int  # under the old id
    frame: int
    truth_id: int
    old_id: int
    new_id: int
    weight: int


@dataclass(frozen=True)
class Diagnosis:
    hota: float
    lost: dict[str, float]  # points by cause, which add up to 100 - hota
    moments: list[Moment]  # the worst first


def diagnose(sequences: list[Sequence], tracks: list[BoxTable]) -> Diagnosis:
    """Split the lost HOTA by cause. Causes interact, so this holds for the order of `CAUSES`."""
    scorer = Scorer(sequences)
    levels = [scorer.hota(tracks)]
    analyses = [_analyse(*pair) for pair in zip(sequences, tracks, strict=True)]
    # The repaired tables hold no box on a distractor, so they are scored on the objects alone.
    scorer = Scorer(replace(sequence, truth=sequence.objects) for sequence in sequences)
    levels += [scorer.hota(list(step)) for step in zip(*(a[0] for a in analyses), strict=True)]
    gains = [after - before for before, after in pairwise([*levels, 100.0])]
    moments = sorted((m for _, found in analyses for m in found), key=lambda m: -m.weight)
    return Diagnosis(levels[0], dict(zip(CAUSES, gains, strict=True)), moments)


def _analyse(sequence: Sequence, tracks: BoxTable) -> tuple[list[BoxTable], list[Moment]]:
    """The tracks after each repair but the last, and the changes of id."""
    truth, tracks = sequence.objects, without_distractors(sequence.truth, tracks)
    track_rows = _match(truth, tracks)
    covered = track_rows != UNMATCHED
    found, owners = tracks[track_rows[covered]], truth.ids[covered]

    # A piece is one id on one object. A change of id is a swap if another object had the id first.
    pieces = _rank_pairs(owners, found.ids)
    _, first_rows, id_ranks = np.unique(found.ids, return_index=True, return_inverse=True)
    order = np.argsort(owners, kind="stable")
    runs = np.flatnonzero(np.diff(pieces[order], prepend=-1, append=-1))
    changes = np.flatnonzero(np.diff(owners[order[runs[:-1]]]) == 0) + 1
    before, after = order[runs[changes] - 1], order[runs[changes]]
    weights = np.minimum(np.diff(runs)[changes - 1], np.diff(runs)[changes])
    is_new = np.unique(pieces, return_index=True)[1][pieces[after]] == after
    swapped = (owners[first_rows[id_ranks[after]]] != owners[after]) | ~is_new

    count = int(pieces.max(initial=-1)) + 1
    joins = [np.concatenate([np.arange(count), pieces[rows[swapped]]]) for rows in (before, after)]
    unswapped = connected_groups(joins[0], joins[1], count, count)[pieces]

    truth_ranks = np.unique(truth.ids, return_inverse=True)[1]
    first_seen = np.full(len(truth), np.inf)
    np.minimum.at(first_seen, truth_ranks[covered], found.frames)
    late = (truth.frames < first_seen[truth_ranks]) & np.isfinite(first_seen[truth_ranks])
    whole = replace(found, ids=owners)
    repairs = [
        found,
        replace(found, ids=unswapped),
        whole,
        BoxTable.merge([whole, truth[late]]),
        BoxTable.merge([whole, truth[~covered]]),
    ]
    facts = np.column_stack(
        [
            found.frames[before],
            found.frames[after],
            owners[after],
            found.ids[before],
            found.ids[after],
            weights,
        ]
    )
    moments = [
        Moment(sequence.name, SWAPS if swap else BREAKS, *row)
        for swap, row in zip(swapped, facts.tolist(), strict=True)
    ]
    return repairs, moments


def _match(truth: BoxTable, tracks: BoxTable) -> Ints:
    """The row of `tracks` on each true box. As in HOTA, ids that often agree are favoured."""
    rows, columns = overlapping_pairs(truth.boxes, truth.frames, tracks.boxes, tracks.frames)
    overlaps = paired_iou(truth.boxes, rows, tracks.boxes, columns)
    close = overlaps >= MIN_OVERLAP
    rows, columns, overlaps = rows[close], columns[close], overlaps[close]
    couples = _rank_pairs(truth.ids[rows], tracks.ids[columns])
    agreement = np.bincount(couples, overlaps)[couples]
    matching = Matching(len(truth), len(tracks))
    # Agreement only settles close calls, so that a real swap is not hidden while boxes overlap.
    matching.assign(rows, columns, overlaps * (1 + 0.05 * np.log1p(agreement)))
    return matching.detection_of_track


def _rank_pairs(first: Ints, second: Ints) -> Ints:
    """A number from 0 for each distinct pair of values."""
    ranks = [np.unique(values, return_inverse=True)[1] for values in (first, second)]
    return np.unique(ranks[0] * len(second) + ranks[1], return_inverse=True)[1]
