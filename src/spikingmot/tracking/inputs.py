"""Turns what callers pass to `Tracker.update` into arrays, or says what is wrong with it."""

from typing import Any

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.data.mot_format import MAX_BOXES_PER_FRAME
from spikingmot.errors import InputError


def as_floats(values: Any, name: str) -> Floats:
    """A fresh C-ordered float64 array: the one layout for which the kernels are compiled."""
    if hasattr(values, "detach"):  # a torch tensor, on any device and of any precision
        values = values.detach().cpu().double().numpy()
    try:
        return np.array(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def as_boxes(values: Any) -> Floats:
    boxes = as_floats(values, "boxes")
    if boxes.ndim != 2 or boxes.shape[1] != 4:
        if boxes.size:
            raise InputError(
                f"boxes must have shape (n, 4), a row x1, y1, x2, y2 per box, not {boxes.shape}."
            )
        return np.empty((0, 4))
    if len(boxes) > MAX_BOXES_PER_FRAME:
        raise InputError(
            f"{len(boxes):,} boxes in one frame is over the limit of {MAX_BOXES_PER_FRAME:,}. "
            "Apply a score threshold and non-maximum suppression first."
        )
    return boxes


def as_column(values: Any, name: str, count: int) -> Floats:
    column = as_floats(values, name)
    if column.size != count:
        raise InputError(f"{name} must have one value per box: got {column.size} for {count}.")
    return column if column.ndim == 1 else column.reshape(count)


def as_classes(values: Any, count: int) -> Ints:
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu" and values.shape == (count,):
        return values.astype(np.int64)
    column = as_column(values, "classes", count)
    if not (np.isfinite(column) & (column == np.round(column))).all():
        raise InputError("classes must be whole numbers. Were scores and classes swapped?")
    return column.astype(np.int64)


def as_warps(values: Any) -> Floats:
    warp = as_floats(values, "warp")
    if warp.shape != (2, 3) or not np.isfinite(warp).all() or np.linalg.det(warp[:, :2]) <= 0:
        raise InputError("warp must be a finite (2, 3) affine matrix with a positive determinant.")
    return warp[None]


def as_embeddings(values: Any, count: int) -> Floats | None:
    embeddings = as_floats(values, "embeddings")
    if count == embeddings.size == 0:
        return None
    if embeddings.ndim != 2 or len(embeddings) != count:
        raise InputError(f"embeddings must have shape ({count}, width), not {embeddings.shape}.")
    return embeddings


def embedding_width(embeddings: Floats | None, earlier: int | None) -> int:
    """The width of embeddings that a model cannot do without, which must stay the same."""
    if embeddings is None:
        raise InputError(
            "This model needs an appearance vector for each box. Give it a video, or pass "
            "embeddings=, for example from spikingmot.tracking.appearance.Embedder."
        )
    width = embeddings.shape[1]
    if earlier not in (None, width):
        raise InputError(f"These embeddings are {width} wide, but earlier ones were {earlier}.")
    return width
