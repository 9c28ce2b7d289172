"""Explaining a real detector's boxes: each is an object's own, an extra one, or clutter."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import lap
import numpy as np

from spikingmot.arrays import Bools, Floats, Ints
from spikingmot.boxes import overlapping_pairs, paired_iou, to_cxcywh
from spikingmot.data.sequence import BoxTable, Sequence
from spikingmot.detectors.simulator_scene import SLOTS, add_edge_errors, edge_errors

SLOT_IOU = (0.4, 0.15)  # the least overlap of an object's own box, and of an extra one
IGNORED_IOU = 0.5
RUN_IOU = 0.3
RUN_GAP = 3  # frames


def explain(sequence: Sequence, detections: BoxTable) -> tuple[Ints, Bools]:
    """For each true object's slots the row of its detection or -1, and which boxes are clutter.

    Boxes on ignored annotations, such as MOT17's reflections and seated people, are neither.
    """
    objects = sequence.objects
    matches = np.full((len(objects), SLOTS), -1)
    free = np.ones(len(detections), np.bool_)
    rows, columns, overlaps = find_overlaps(objects, detections)
    _, annotated, fit = find_overlaps(sequence.truth, detections)
    free[np.setdiff1d(annotated[fit >= IGNORED_IOU], columns[overlaps >= IGNORED_IOU])] = False
    # Of two boxes on one object, the confident one is its own even if it fits a little worse.
    worth = overlaps * (1 + detections.scores.clip(0, 1)[columns])
    for slot, least in enumerate(SLOT_IOU):
        usable = (overlaps >= least) & free[columns]
        chosen = _assign(objects.frames, rows[usable], columns[usable], worth[usable])
        matches[chosen[0], slot] = chosen[1]
        free[chosen[1]] = False
    free[columns[overlaps >= SLOT_IOU[-1]]] = False
    return matches, free


def largest_overlap(table: BoxTable) -> Floats:
    """Each box's greatest IoU with another box of its frame."""
    rows, others, overlaps = find_overlaps(table, table)
    largest = np.zeros(len(table))
    np.maximum.at(largest, rows, overlaps * (rows != others))
    return largest


def find_overlaps(a: BoxTable, b: BoxTable, gap: int = 0) -> tuple[Ints, Ints, Floats]:
    """The overlapping rows of `a` and of `b` `gap` frames later, and their IoU."""
    rows, columns = overlapping_pairs(a.boxes, a.frames + gap, b.boxes, b.frames)
    return rows, columns, paired_iou(a.boxes, rows, b.boxes, columns)


def _assign(frames: Ints, rows: Ints, columns: Ints, worth: Floats) -> Ints:
    """The (2, n) one-to-one choice of pairs that is worth most, frame by frame."""
    chosen = [np.empty((2, 0), np.int64)]
    for start, stop in pairwise(np.flatnonzero(np.diff(frames[rows], prepend=-1, append=-1))):
        i, j = rows[start:stop], columns[start:stop]
        top, left = i[0], j.min()
        costs = np.ones((i[-1] - top + 1, j.max() - left + 1))
        costs[i - top, j - left] = -worth[start:stop]
        partners = lap.lapjv(costs, extend_cost=True, cost_limit=0)[1]
        matched = np.flatnonzero(partners >= 0)
        chosen.append(np.stack([matched + top, partners[matched] + left]))
    return np.concatenate(chosen, axis=1)


@dataclass(frozen=True, eq=False)
class Clutter:
    """Runs of false boxes away from every object, replayed beside other objects."""

    rate: Floats  # a scalar: how often each run occurs, per true box
    lengths: Ints  # the boxes in each run; the rows below go run by run
    delays: Ints  # frames since the run began
    offsets: Floats  # edge errors against the object that was nearest half-way through the run
    scores: Floats

    @classmethod
    def collect(cls, objects: list[BoxTable], false_boxes: list[BoxTable]) -> Self:
        runs = []
        for truth, table in zip(objects, false_boxes, strict=True):
            for run in _runs(table):
                frame, centre = run.frames[len(run) // 2], to_cxcywh(run.boxes[len(run) // 2])[:2]
                around = truth.boxes[slice(*np.searchsorted(truth.frames, [frame, frame + 1]))]
                if len(around):
                    nearest = np.hypot(*(to_cxcywh(around)[:, :2] - centre).T).argmin()
                    offsets = edge_errors(around[[nearest]], run.boxes)
                    runs.append(np.column_stack([run.frames - run.frames[0], run.scores, offsets]))
        rows = np.concatenate([np.empty((0, 6)), *runs])
        rate = np.array(1 / sum(map(len, objects)))
        lengths = np.array([len(run) for run in runs], np.int64)
        return cls(rate, lengths, rows[:, 0].astype(np.int64), rows[:, 2:], rows[:, 1])

    def sample(self, objects: BoxTable, severity: float, rng: np.random.Generator) -> BoxTable:
        if len(objects) == 0:
            return objects
        first, last = objects.frames[[0, -1]]
        ends = self.lengths.cumsum()
        # A run may have begun before the clip, so a long one has more chances to show in it.
        earliest = first - self.delays[ends - 1]
        expected = self.rate * severity * len(objects) * (last + 1 - earliest) / (last + 1 - first)
        runs = np.arange(len(ends)).repeat(rng.poisson(expected))
        lengths = self.lengths[runs]
        rows = np.arange(lengths.sum()) + (ends[runs] - lengths.cumsum()).repeat(lengths)
        frames = rng.integers(earliest[runs], last + 1).repeat(lengths) + self.delays[rows]
        anchors = objects.boxes[rng.integers(len(objects), size=len(runs)).repeat(lengths)]
        boxes = add_edge_errors(anchors, self.offsets[rows])
        table = BoxTable.build(frames, boxes, scores=self.scores[rows])
        return table[(table.frames >= first) & (table.frames <= last)]


def _runs(table: BoxTable) -> list[BoxTable]:
    """Group boxes that stay in one place over nearby frames."""
    origins = np.arange(len(table))
    for gap in range(RUN_GAP, 0, -1):
        earlier, later, overlaps = find_overlaps(table, table, gap)
        origins[later[overlaps > RUN_IOU]] = earlier[overlaps > RUN_IOU]
    for row in range(len(table)):
        origins[row] = origins[origins[row]]
    order = np.argsort(origins, kind="stable")
    starts = np.flatnonzero(np.diff(origins[order], prepend=-1, append=-1))
    return [table[order[start:stop]] for start, stop in pairwise(starts)]
