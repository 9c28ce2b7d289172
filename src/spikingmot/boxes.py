"""Box formats, overlap measures and the displacement encoding.

A box is a row `x1, y1, x2, y2` in pixels, unless its name says `ltwh` (left, top, width, height)
or `cxcywh` (centre, width, height).
"""

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints, kernel

MAX_COORDINATE = 1e9
MIN_SIDE = 1e-6
_WORTH_SWEEPING = 64  # boxes; fewer are quicker to compare than to sort


def from_ltwh(ltwh: Floats) -> Floats:
    return np.concatenate([ltwh[..., :2], ltwh[..., :2] + ltwh[..., 2:]], axis=-1)


def to_ltwh(boxes: Floats) -> Floats:
    return np.concatenate([boxes[..., :2], boxes[..., 2:] - boxes[..., :2]], axis=-1)


def from_cxcywh(cxcywh: Floats) -> Floats:
    centres, half_sizes = cxcywh[..., :2], cxcywh[..., 2:] / 2
    return np.concatenate([centres - half_sizes, centres + half_sizes], axis=-1)


def to_cxcywh(boxes: Floats) -> Floats:
    low, high = boxes[..., :2], boxes[..., 2:]
    return np.concatenate([(low + high) / 2, high - low], axis=-1)


@kernel
def is_proper(boxes: Floats) -> Bools:
    """Which boxes have a positive size and finite coordinates. NaN fails every comparison."""
    proper = np.empty(len(boxes), np.bool_)
    for row in range(len(boxes)):
        x1, y1, x2, y2 = boxes[row, 0], boxes[row, 1], boxes[row, 2], boxes[row, 3]
        proper[row] = (
            x2 - x1 >= MIN_SIDE
            and y2 - y1 >= MIN_SIDE
            and min(x1, y1) > -MAX_COORDINATE
            and max(x2, y2) < MAX_COORDINATE
        )
    return proper


@kernel
def displacement(start: Floats, end: Floats) -> Floats:
    """Eq. 6 and 13: the step between (n, 4) boxes, as (Δcx/w, Δcy/h, log w'/w, log h'/h)."""
    steps = np.empty((len(start), 4))
    for row in range(len(start)):
        for axis in range(2):
            size = start[row, axis + 2] - start[row, axis]
            shift = end[row, axis] + end[row, axis + 2] - start[row, axis] - start[row, axis + 2]
            steps[row, axis] = shift / (2 * size)
            steps[row, axis + 2] = np.log((end[row, axis + 2] - end[row, axis]) / size)
    return steps


@kernel
def displace(start: Floats, steps: Floats) -> Floats:
    """The paper's ⊕, the inverse of `displacement`."""
    end = np.empty((len(start), 4))
    for row in range(len(start)):
        for axis in range(2):
            size = start[row, axis + 2] - start[row, axis]
            centre = start[row, axis] + size * (0.5 + steps[row, axis])
            half_size = size * np.exp(steps[row, axis + 2]) / 2
            end[row, axis] = centre - half_size
            end[row, axis + 2] = centre + half_size
    return end


@kernel
def warp_boxes(boxes: Floats, warps: Floats) -> Floats:
    """Move each box's centre by its (2, 3) affine camera warp, and scale it by the warp's zoom."""
    warped = np.empty((len(boxes), 4))
    for row in range(len(boxes)):
        x, y = (boxes[row, 0] + boxes[row, 2]) / 2, (boxes[row, 1] + boxes[row, 3]) / 2
        for axis in range(2):
            along_x, along_y = warps[row, axis, 0], warps[row, axis, 1]
            centre = along_x * x + along_y * y + warps[row, axis, 2]
            half_size = np.hypot(along_x, along_y) * (boxes[row, axis + 2] - boxes[row, axis]) / 2
            warped[row, axis] = centre - half_size
            warped[row, axis + 2] = centre + half_size
    return warped


@kernel
def area(boxes: Floats, row: int) -> float:
    return (boxes[row, 2] - boxes[row, 0]) * (boxes[row, 3] - boxes[row, 1])


@kernel
def intersection(a: Floats, i: int, b: Floats, j: int) -> float:
    """The area that `a[i]` and `b[j]` share. Rows go by index: slices are slow inside kernels."""
    width = min(a[i, 2], b[j, 2]) - max(a[i, 0], b[j, 0])
    height = min(a[i, 3], b[j, 3]) - max(a[i, 1], b[j, 1])
    return max(width, 0.0) * max(height, 0.0)


@kernel
def iou(a: Floats, i: int, b: Floats, j: int) -> float:
    """Intersection over union of `a[i]` and `b[j]`."""
    shared = intersection(a, i, b, j)
    return shared / (area(a, i) + area(b, j) - shared) if shared > 0 else 0.0


@kernel
def paired_iou(a: Floats, rows_a: Ints, b: Floats, rows_b: Ints) -> Floats:
    """The IoU of `a[rows_a[k]]` and `b[rows_b[k]]` for each k."""
    overlaps = np.empty(len(rows_a))
    for pair in range(len(rows_a)):
        overlaps[pair] = iou(a, rows_a[pair], b, rows_b[pair])
    return overlaps


@kernel
def overlapping_pairs(a: Floats, groups_a: Ints, b: Floats, groups_b: Ints) -> tuple[Ints, Ints]:
    """The rows (i, j), ordered by i, at which `a[i]` and `b[j]` overlap and share a group.

    A group is a frame or a stream, and `groups_b` must be sorted. A large group of `b` is swept
    from left to right, so that a box is compared only with those in its own vertical band.
    """
    order, swept = np.arange(len(b)), b.copy()
    reach = b[:, 2].copy()  # the rightmost edge so far in a swept group: sorted, so searchable
    start = 0
    for stop in range(1, len(b) + 1):
        if stop == len(b) or groups_b[stop] != groups_b[start]:
            if stop - start > _WORTH_SWEEPING:
                _line_up(b, start, stop, order, swept, reach)
            start = stop

    pairs = np.empty((2, 4 * len(a) + len(b)), np.int64)
    count = start = stop = 0
    for i in range(len(a)):
        if i == 0 or groups_a[i] != groups_a[i - 1]:
            start = int(np.searchsorted(groups_b, groups_a[i]))
            stop = int(np.searchsorted(groups_b, groups_a[i], side="right"))
        if count + stop - start > pairs.shape[1]:
            pairs = np.concatenate((pairs, np.empty_like(pairs)), axis=1)
        count = _sweep(a, i, swept, order, reach, start, stop, pairs, count)
    return pairs[0, :count].copy(), pairs[1, :count].copy()


@kernel
def _line_up(
    boxes: Floats, start: int, stop: int, order: Ints, swept: Floats, reach: Floats
) -> None:
    rightmost = -np.inf
    for offset, row in enumerate(np.argsort(boxes[start:stop, 0])):
        rightmost = max(rightmost, boxes[start + row, 2])
        order[start + offset], reach[start + offset] = start + row, rightmost
        for edge in range(4):
            swept[start + offset, edge] = boxes[start + row, edge]


@kernel
def _sweep(
    a: Floats,
    i: int,
    swept: Floats,
    order: Ints,
    reach: Floats,
    start: int,
    stop: int,
    pairs: Ints,
    count: int,
) -> int:
    """Append to `pairs` the boxes of `swept[start:stop]` that overlap `a[i]`."""
    x1, y1, x2, y2 = a[i, 0], a[i, 1], a[i, 2], a[i, 3]
    is_lined_up = stop - start > _WORTH_SWEEPING
    if is_lined_up:
        start += int(np.searchsorted(reach[start:stop], x1))
    for place in range(start, stop):
        if is_lined_up and swept[place, 0] >= x2:
            break
        # Written always and kept only on overlap: a branch here would be mispredicted often.
        pairs[0, count], pairs[1, count] = i, order[place]
        across = (swept[place, 0] < x2) & (swept[place, 2] > x1)
        count += across & (swept[place, 1] < y2) & (swept[place, 3] > y1)
    return count
