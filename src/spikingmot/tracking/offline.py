"""Steps that improve finished tracks by looking ahead. Results that use them are not online."""

from dataclasses import replace

import numpy as np

from spikingmot.arrays import Floats, Ints
from spikingmot.boxes import to_cxcywh
from spikingmot.data.sequence import BoxTable
from spikingmot.tracking.assignment import UNMATCHED, Matching

_VELOCITY_SECONDS = 0.4  # how much of a tracklet's end gives its velocity
_COAST_SECONDS = 0.5  # how long that velocity is trusted
_SIZE_WEIGHT = 1.5


def fill_gaps(tracks: BoxTable, fps: float, max_gap_seconds: float = 1.0) -> BoxTable:
    """Add a linearly interpolated box to each frame of a track's short gaps."""
    order = np.argsort(tracks.ids, kind="stable")
    before, after = order[:-1], order[1:]
    missing = tracks.frames[after] - tracks.frames[before] - 1
    missing[(tracks.ids[before] != tracks.ids[after]) | (missing > max_gap_seconds * fps)] = 0
    gaps = np.repeat(np.arange(len(missing)), missing)
    steps = np.arange(len(gaps)) - (np.cumsum(missing) - missing)[gaps] + 1
    first, last = tracks[before[gaps]], tracks[after[gaps]]
    share = steps / (missing[gaps] + 1)
    filled = replace(
        first,
        frames=first.frames + steps,
        boxes=first.boxes + share[:, None] * (last.boxes - first.boxes),
        scores=np.minimum(first.scores, last.scores),
    )
    return BoxTable.merge([tracks, filled])


def repair_identities(
    tracks: BoxTable, fps: float, max_gap_seconds: float = 8.0, max_distance: float = 3.0
) -> BoxTable:
    """Give a track that begins after another has ended, near where that was heading, its id.

    Both are extended into the gap. Their distance there, in box sizes, plus a term for their
    difference in size, must be under `max_distance`, a limit that tightens as the gap grows.
    """
    order = np.argsort(tracks.ids, kind="stable")
    identities, firsts, counts = np.unique(tracks.ids[order], return_index=True, return_counts=True)
    if len(identities) < 2:
        return tracks
    lasts = firsts + counts - 1
    reach = np.minimum(counts - 1, max(1, round(_VELOCITY_SECONDS * fps)))
    states = to_cxcywh(tracks.boxes)

    def motion(rows: Ints, others: Ints) -> tuple[Floats, Floats, Floats]:
        """The time, box and centre velocity of each track at `rows`."""
        seconds = tracks.frames[rows] / fps
        elapsed = (seconds - tracks.frames[others] / fps)[:, None]
        shift = states[rows, :2] - states[others, :2]
        return seconds, states[rows], shift / np.where(elapsed == 0, 1, elapsed)

    end_time, end_box, end_velocity = motion(order[lasts], order[lasts - reach])
    start_time, start_box, start_velocity = motion(order[firsts], order[firsts + reach])
    end_class, start_class = tracks.classes[order[lasts]], tracks.classes[order[firsts]]
    by_start = np.argsort(start_time, kind="stable")
    windows = np.searchsorted(
        start_time[by_start], end_time[:, None] + [0, max_gap_seconds], "right"
    )

    links = []
    for old, (low, high) in enumerate(windows):
        new = by_start[low:high]
        gap = start_time[new] - end_time[old]
        drift = np.minimum(gap, _COAST_SECONDS)[:, None] * (end_velocity[old] + start_velocity[new])
        size = np.sqrt(end_box[old, 2:] * start_box[new, 2:])
        offset = (start_box[new, :2] - end_box[old, :2] - drift / 2) / size
        distance = np.hypot(*offset.T)
        distance += _SIZE_WEIGHT * np.abs(np.log(start_box[new, 3] / end_box[old, 3]))
        gain = max_distance * (1 - gap / (2 * max_gap_seconds)) - distance
        near = (gain > 0) & (start_class[new] == end_class[old])
        links.append((np.full(near.sum(), old), new[near], gain[near]))
    matching = Matching(len(identities), len(identities))
    matching.assign(*map(np.concatenate, zip(*links, strict=True)))

    repaired = identities.copy()
    for new in by_start:  # in order of time, so that an id passes along a whole chain
        if (old := matching.track_of_detection[new]) != UNMATCHED:
            repaired[new] = repaired[old]
    return replace(tracks, ids=repaired[np.searchsorted(identities, tracks.ids)])


def finish(tracks: BoxTable, fps: float, repair: bool, fill: bool) -> BoxTable:
    """The chosen steps, repair first so that the gaps that it bridges can be filled."""
    tracks = repair_identities(tracks, fps) if repair else tracks
    return fill_gaps(tracks, fps) if fill else tracks
