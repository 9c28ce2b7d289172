"""The MOTChallenge text format: `frame, id, left, top, width, height[, score[, class, ...]]`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints
from spikingmot.boxes import from_ltwh, is_proper, to_ltwh
from spikingmot.data.atomic import atomic_path
from spikingmot.data.columns import in_mot_order
from spikingmot.data.sequence import NO_ID, BoxTable
from spikingmot.data.text_rows import TextRows, read_rows
from spikingmot.errors import InputError

MAX_FRAME = 10_000_000
MAX_BOXES_PER_FRAME = 5_000  # the densest public benchmarks have about 350
MAX_ID = 10**15  # float64 holds every whole number up to here

_COLUMNS = "frame, id, left, top, width, height"
_ROWS_PER_WRITE = 50_000

log = logging.getLogger(__name__)


def read_table(path: str | Path) -> BoxTable:
    """Read detections or tracks, keeping the file's frame numbers.

    Rows whose box has no area or is not finite are dropped, with a warning. A file without scores
    gets -1, and one without classes gets 1.
    """
    rows = read_rows(Path(path))
    if not len(rows.values):
        return BoxTable.build([], [])
    with np.errstate(invalid="ignore", over="ignore"):
        values = in_mot_order(rows)
        if values.shape[1] < 6:
            rows.refuse(0, f"expected 6 or more values ({_COLUMNS}), but found {values.shape[1]}.")
        boxes = from_ltwh(values[:, 2:6])
    rows = replace(rows, values=values)
    frames = _whole_numbers(rows, 0, "frame", 0, MAX_FRAME)
    ids = _whole_numbers(rows, 1, "id", -MAX_ID, MAX_ID)
    scores = values[:, 6] if values.shape[1] > 6 else np.full(len(values), -1.0)
    kept = _usable_rows(rows, is_proper(boxes) & np.isfinite(scores))
    table = BoxTable.build(
        frames[kept], boxes[kept], ids[kept], scores[kept], _classes(values)[kept]
    )
    _check_crowding(table, rows.path)
    _warn_of_corners(rows)
    return table


def read_tracks(path: str | Path) -> BoxTable:
    """Read a tracker's results, in which no frame may hold an id twice."""
    tracks = read_table(path)
    check_identities(tracks, str(path))
    return tracks


def read_truth(path: str | Path) -> BoxTable:
    """Read ground truth. A seventh column of 0 marks a box that scoring ignores.

    As in MOT17, class 1 is what a tracker should find. In a file without it, every class is.
    """
    truth = read_tracks(path)
    counted = truth.scores != 0
    others = counted & (truth.classes != 1)
    if np.array_equal(others, counted):
        truth = replace(truth, classes=np.where(counted, 1, truth.classes))
    elif others.any():
        log.warning(f"{path}: only class 1 is scored; {others.sum()} rows have other classes.")
    return replace(truth, scores=counted.astype(np.float64))


def write_table(path: str | Path, table: BoxTable, *, box_only: bool = False) -> None:
    """Write a file that appears whole or not at all. If every class is 1, it is written as -1."""
    if (table.classes == 1).all():
        table = replace(table, classes=-table.classes)
    with atomic_path(path) as temporary, temporary.open("w", newline="\n") as file:
        write_rows(file, table, box_only=box_only)


def write_rows(file: IO[str], table: BoxTable, *, box_only: bool = False) -> None:
    """Write ten columns, or the first six. The eighth is the class."""
    columns = [table.frames, table.ids, *to_ltwh(table.boxes).T]
    line = "%d,%d,%.7g,%.7g,%.7g,%.7g" + ("\n" if box_only else ",%.6g,%d,-1,-1\n")
    if not box_only:
        columns += [table.scores, table.classes]
    for start in range(0, len(table), _ROWS_PER_WRITE):
        part = (column[start : start + _ROWS_PER_WRITE].tolist() for column in columns)
        file.write("".join(map(line.__mod__, zip(*part, strict=True))))


def check_identities(table: BoxTable, source: str) -> None:
    """Refuse a table that gives one id to two boxes of a frame."""
    order = np.argsort(table.ids, kind="stable")
    frames, ids = table.frames[order], table.ids[order]
    repeats = order[1:][(frames[1:] == frames[:-1]) & (ids[1:] == ids[:-1])]
    if len(repeats):
        frame, identity = table.frames[repeats.min()], table.ids[repeats.min()]
        hint = " Are these detections? Track them first." if identity == NO_ID else ""
        raise InputError(f"{source}: frame {frame} has id {identity} more than once.{hint}")


def _warn_of_corners(rows: TextRows) -> None:
    """Far corners in place of sizes make proper boxes, but each is larger than its position."""
    position, size = rows.values[:, 2:4], rows.values[:, 4:6]
    if (size > position).all() and (position > size / 2).any(axis=0).all() and len(size) >= 10:
        log.warning(
            f"{rows.path}: every width and height exceeds its box's position. If those columns "
            f"are x2 and y2, convert them or name them in a header: the format is {_COLUMNS}."
        )


def _whole_numbers(rows: TextRows, column: int, name: str, low: int, high: int) -> Ints:
    values = rows.values[:, column]
    good = (values >= low) & (values <= high) & (values == np.rint(values))
    if not good.all():
        row = int(good.argmin())
        rows.refuse(
            row, f"the {name} is {values[row]:.16g}, not a whole number from {low:,} to {high:,}."
        )
    return values.astype(np.int64)


def _classes(values: Floats) -> Ints:
    """The eighth column, unless it is -1 or begins world coordinates, as in MOT15."""
    has_position = values.shape[1] > 9 and (np.abs(values[:, 8:10]) > 1).any()
    if values.shape[1] > 7 and not has_position:
        column = values[:, 7]
        if ((column == np.rint(column)) & (np.abs(column) <= MAX_ID)).all():
            return np.where(column < 0, 1, column).astype(np.int64)
    return np.ones(len(values), np.int64)


def _usable_rows(rows: TextRows, usable: Bools) -> Bools | slice:
    if usable.all():
        return slice(None)
    dropped, first = int((~usable).sum()), int(usable.argmin())
    if not usable.any():
        rows.refuse(first, f"no row has a proper box and score. The columns are {_COLUMNS}.")
    hint = f" The columns must be {_COLUMNS}." if 2 * dropped > len(usable) else ""
    log.warning(
        f"{rows.path}: dropped {dropped} of {len(usable)} rows with an empty box or a value that "
        f"is not finite; the first is on line {rows.line_of(first)}.{hint}"
    )
    return usable


def _check_crowding(table: BoxTable, path: Path) -> None:
    crowded = table.frames[MAX_BOXES_PER_FRAME:] == table.frames[:-MAX_BOXES_PER_FRAME]
    if crowded.any():
        raise InputError(
            f"{path}: frame {table.frames[crowded.argmax()]} is over the limit of "
            f"{MAX_BOXES_PER_FRAME:,} boxes. Drop the detector's lowest scores."
        )
