"""Read a table of boxes object by object, in place of frame by frame."""

import numpy as np

from spikingmot.arrays import Ints
from spikingmot.data.sequence import BoxTable


def track_order(table: BoxTable) -> tuple[Ints, Ints]:
    """The rows sorted by identity and frame, and how many frames in a row follow each of them."""
    order = np.lexsort((table.frames, table.ids))
    breaks = (np.diff(table.ids[order]) != 0) | (np.diff(table.frames[order]) != 1)
    ends = np.append(np.flatnonzero(breaks), len(order) - 1)
    places = np.arange(len(order))
    return order, ends[np.searchsorted(ends, places)] - places
