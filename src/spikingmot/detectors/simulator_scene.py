"""What the detector simulator knows about each true box: surroundings, motion and past errors.

Each true box has two *slots*: its own detection, and an extra box on the same object. A slot is
filled or empty, and a filled one has five *values*: four edge errors and a score.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints, kernel
from spikingmot.boxes import area, intersection, iou, overlapping_pairs
from spikingmot.data.sequence import BoxTable

OWN, EXTRA = 0, 1
SLOTS = 2
VALUES = 5
ERROR_UNITS = 10.0  # per box side, which makes typical errors as large as score logits
MOTION_UNITS = 30.0

# The columns of a slot's memory.
FILLED, FILL_RATE, EMPTY_FOR, ROUGHNESS, NOVELTY, LAST = range(6)
RECENT, USUAL, MEMORY = LAST + VALUES, LAST + 2 * VALUES, LAST + 3 * VALUES
RECENT_RATE, USUAL_RATE = 0.3, 0.04

# The columns of a box's features, which start with its slots' memories.
NEAREST = SLOTS * MEMORY
SECOND, NEAREST_SEEN, MOTION, SCALARS = NEAREST + 5, NEAREST + 10, NEAREST + 15, NEAREST + 27
FEATURES = SCALARS + 10


def edge_errors(true_boxes: Floats, boxes: Floats) -> Floats:
    return (boxes - true_boxes) / _sides(true_boxes) * ERROR_UNITS


def add_edge_errors(true_boxes: Floats, errors: Floats) -> Floats:
    """The inverse of `edge_errors`, except that no box shrinks below a tenth of its true size."""
    sides = _sides(true_boxes)
    boxes = true_boxes + errors * sides / ERROR_UNITS
    boxes[:, 2:] = np.maximum(boxes[:, 2:], boxes[:, :2] + sides[:, 2:] / 10)
    return boxes


def _sides(boxes: Floats) -> Floats:
    return np.tile(boxes[:, 2:] - boxes[:, :2], 2)


class Scene:
    """The true boxes of many clips in one set of arrays, sorted by frame and then by clip."""

    def __init__(self, objects: list[BoxTable]) -> None:
        self.objects = BoxTable.merge(objects)
        frames = np.concatenate([table.frames for table in objects])
        self.order = np.argsort(frames, kind="stable")  # from the clips' rows, end to end
        self.clips = np.repeat(np.arange(len(objects)), [len(t) for t in objects])[self.order]
        self.views = self.objects.frames * len(objects) + self.clips  # one frame of one clip

        identities = [np.unique(table.ids, return_inverse=True)[1] for table in objects]
        counts = np.array([ids.max(initial=-1) + 1 for ids in identities])
        self.tracks = (
            np.concatenate(identities)[self.order] + (counts.cumsum() - counts)[self.clips]
        )
        self.memory = np.zeros((counts.sum(), SLOTS, MEMORY), np.float32)
        self.links = _link(self.tracks, self.objects.frames, len(self.memory))

        boxes = self.objects.boxes
        pairs = overlapping_pairs(boxes, self.views, boxes, self.views)
        self.neighbours, self.context = _survey(boxes, self.views, *pairs)
        self.forgets = self.links[:, 0] == np.arange(len(boxes))  # rows that start afresh

    def steps(self) -> Iterator[Ints]:
        """The rows in the order in which they are decided: two batches a frame.

        Boxes behind their nearest neighbour come second and see what became of it, because a
        detector often gives two overlapping objects a single box.
        """
        keys = 2 * self.objects.frames + (self.context[:, -1] > 0)
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
        return (order[start:stop] for start, stop in pairwise(starts))

    def describe(self, rows: Ints) -> Floats:
        """The (n, FEATURES) features of one step's rows."""
        self.memory[self.tracks[rows[self.forgets[rows]]]] = 0
        boxes, context = self.objects.boxes, self.context
        return _describe(
            rows, boxes, self.tracks, self.links, self.neighbours, context, self.memory
        )

    def remember(self, rows: Ints, filled: Bools, values: Floats) -> None:
        """Record one step's outcome: (n, SLOTS) flags and (n, SLOTS, VALUES) values."""
        _remember(self.tracks[rows], filled, values, self.memory)


@kernel
def _link(tracks: Ints, frames: Ints, track_count: int) -> Ints:
    """Each row's object one frame earlier and one later; the row itself where it is absent."""
    links = np.empty((len(tracks), 2), np.int64)
    latest = np.full(track_count, -1)
    for row in range(len(tracks)):
        links[row, 0] = links[row, 1] = row
        before = latest[tracks[row]]
        if before >= 0 and frames[before] == frames[row] - 1:
            links[row, 0], links[before, 1] = before, row
        latest[tracks[row]] = row
    return links


@kernel
def _survey(boxes: Floats, views: Ints, rows: Ints, others: Ints) -> tuple[Ints, Floats]:
    """Each box's two most overlapping neighbours (-1 for none), and seven numbers on its place.

    Of two boxes, the one that reaches lower in the image counts as the one in front.
    """
    neighbours = np.full((len(boxes), 2), -1)
    overlaps = np.zeros((len(boxes), 2))
    context = np.zeros((len(boxes), 7), np.float32)
    for pair in range(len(rows)):
        row, other = rows[pair], others[pair]
        if row == other:
            continue
        behind = boxes[other, 3] > boxes[row, 3]
        cover = 3 * intersection(boxes, row, boxes, other) / area(boxes, row)
        context[row, 2 + behind] += cover
        context[row, 4 + behind] = max(context[row, 4 + behind], cover)
        overlap = iou(boxes, row, boxes, other)
        if overlap > overlaps[row, 0]:
            neighbours[row, 1], overlaps[row, 1] = neighbours[row, 0], overlaps[row, 0]
            neighbours[row, 0], overlaps[row, 0] = other, overlap
            context[row, 6] = behind
        elif overlap > overlaps[row, 1]:
            neighbours[row, 1], overlaps[row, 1] = other, overlap

    start, total = 0, 0.0
    for row in range(len(boxes)):
        height = boxes[row, 3] - boxes[row, 1]
        context[row, 0] = np.log(height / (boxes[row, 2] - boxes[row, 0]))
        total += height
        if row + 1 == len(boxes) or views[row + 1] != views[row]:
            for member in range(start, row + 1):
                relative = (boxes[member, 3] - boxes[member, 1]) * (row + 1 - start) / total
                context[member, 1] = 2 * (relative - 1)
            start, total = row + 1, 0.0
    return neighbours, context


@kernel
def _describe(
    rows: Ints,
    boxes: Floats,
    tracks: Ints,
    links: Ints,
    neighbours: Ints,
    context: Floats,
    memory: Floats,
) -> Floats:
    features = np.zeros((len(rows), FEATURES), np.float32)
    seen = np.empty((1, 4))  # the nearest neighbour's detection
    for n, row in enumerate(rows):
        for slot in range(SLOTS):
            for column in range(MEMORY):
                features[n, slot * MEMORY + column] = memory[tracks[row], slot, column]
        for column in range(context.shape[1]):
            features[n, SCALARS + 3 + column] = context[row, column]

        before, after = links[row, 0], links[row, 1]
        earlier, later = links[links[before, 0], 0], links[links[after, 1], 1]
        nearest, second = neighbours[row, 0], neighbours[row, 1]
        for edge in range(4):
            low, high, here = edge % 2, edge % 2 + 2, boxes[row, edge]
            side = boxes[row, high] - boxes[row, low]
            # The next frames count too: part of an "error" is jitter in the annotation.
            bend = (boxes[earlier, edge] + boxes[later, edge]) / 2 - here
            features[n, MOTION + edge] = (boxes[before, edge] - here) / side * MOTION_UNITS
            features[n, MOTION + 4 + edge] = (boxes[after, edge] - here) / side * MOTION_UNITS
            features[n, MOTION + 8 + edge] = bend / side * MOTION_UNITS
            if second >= 0:
                features[n, SECOND + edge] = (boxes[second, edge] - here) / side * ERROR_UNITS
            if nearest >= 0:
                error = memory[tracks[nearest], OWN, LAST + edge] / ERROR_UNITS
                its_side = boxes[nearest, high] - boxes[nearest, low]
                seen[0, edge] = boxes[nearest, edge] + error * its_side
                features[n, NEAREST + edge] = (boxes[nearest, edge] - here) / side * ERROR_UNITS
                features[n, NEAREST_SEEN + edge] = (seen[0, edge] - here) / side * ERROR_UNITS
        if second >= 0:
            features[n, SECOND + 4] = 4 * iou(boxes, row, boxes, second)
        if nearest >= 0:
            filled = memory[tracks[nearest], OWN, FILLED]
            features[n, NEAREST + 4] = 4 * iou(boxes, row, boxes, nearest)
            features[n, NEAREST_SEEN + 4] = 4 * iou(boxes, row, seen, 0) * filled
            features[n, SCALARS] = 1 - filled
            features[n, SCALARS + 1] = memory[tracks[nearest], OWN, LAST + 4] * filled
            features[n, SCALARS + 2] = memory[tracks[nearest], EXTRA, FILLED]
    return features


@kernel
def _remember(tracks: Ints, filled: Bools, values: Floats, memory: Floats) -> None:
    for n, track in enumerate(tracks):
        for slot in range(SLOTS):
            flag = 1.0 if filled[n, slot] else 0.0
            memory[track, slot, FILLED] = flag
            memory[track, slot, FILL_RATE] += USUAL_RATE * (flag - memory[track, slot, FILL_RATE])
            if not filled[n, slot]:
                memory[track, slot, EMPTY_FOR] = min(memory[track, slot, EMPTY_FOR] + 0.5, 15)
                continue
            # Novelty is 1 / samples, so the first few are averaged evenly.
            novelty = memory[track, slot, NOVELTY]
            novelty = novelty / (1 + novelty) if novelty > 0 else 1.0
            recent_rate, usual_rate = max(novelty, RECENT_RATE), max(novelty, USUAL_RATE)
            change = 0.0
            for index in range(VALUES):
                value = values[n, slot, index]
                change += abs(value - memory[track, slot, LAST + index]) * (index < 4)
                recent, usual = RECENT + index, USUAL + index
                memory[track, slot, LAST + index] = value
                memory[track, slot, recent] += recent_rate * (value - memory[track, slot, recent])
                memory[track, slot, usual] += usual_rate * (value - memory[track, slot, usual])
            roughness = memory[track, slot, ROUGHNESS]
            memory[track, slot, ROUGHNESS] += usual_rate * (change - roughness)
            memory[track, slot, EMPTY_FOR] = 0
            memory[track, slot, NOVELTY] = usual_rate
