"""Optimal one-to-one assignment over a sparse list of candidate pairs.

Most pairs are decided by inspection, exactly. Only the small knots that remain go to lap, so the
cost follows the number of pairs, not tracks × detections.
"""

import lap
import numpy as np

from spikingmot.arrays import Floats, Ints, kernel

UNMATCHED = -1


class Matching:
    """The matches of one frame, which successive calls of `assign` add to."""

    def __init__(self, tracks: int, detections: int) -> None:
        self.detection_of_track, self.track_of_detection = _unmatched(tracks, detections)

    def assign(self, tracks: Ints, detections: Ints, gains: Floats) -> None:
        """Match free tracks and detections so that the total gain of the pairs is largest.

        Pair k joins `tracks[k]` and `detections[k]`. Staying unmatched gains 0, so a pair without
        a positive gain, NaN included, is never chosen.
        """
        matches = self.detection_of_track, self.track_of_detection
        knots = _settle(tracks, detections, gains, *matches)
        if knots.shape[1]:
            self._solve(tracks, detections, gains, knots)

    def _solve(self, tracks: Ints, detections: Ints, gains: Floats, knots: Ints) -> None:
        start = 0
        while start < knots.shape[1]:
            costs, rows, columns, stop = _knot_costs(tracks, detections, gains, knots, start)
            chosen = lap.lapjv(costs, return_cost=False)[0]
            _accept(costs, rows, columns, chosen, self.detection_of_track, self.track_of_detection)
            start = stop


@kernel
def _unmatched(tracks: int, detections: int) -> tuple[Ints, Ints]:
    return np.full(tracks, UNMATCHED), np.full(detections, UNMATCHED)


@kernel
def connected_groups(tracks: Ints, detections: Ints, track_count: int, count: int) -> Ints:
    """Label each pair so that pairs linked through shared tracks or detections share a label."""
    parent = np.arange(track_count + count)
    for pair in range(len(tracks)):
        parent[_root(parent, track_count + detections[pair])] = _root(parent, tracks[pair])
    labels = np.empty(len(tracks), np.int64)
    for pair in range(len(tracks)):
        labels[pair] = _root(parent, tracks[pair])
    return labels


@kernel
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def _best_pairs(members: Ints, gains: Floats, pairs: Ints, count: int) -> tuple[Ints, Floats]:
    """For each track, or each detection: its best pair, and the gain of its second best."""
    best, second_gain = np.full(count, -1), np.zeros(count)
    for pair in pairs:
        member, beaten = members[pair], pair
        if best[member] < 0 or gains[pair] > gains[best[member]]:
            best[member], beaten = pair, best[member]
        if beaten >= 0:
            second_gain[member] = max(second_gain[member], gains[beaten])
    return best, second_gain


@kernel
def _open_pairs(
    tracks: Ints, detections: Ints, gains: Floats, of_track: Ints, of_detection: Ints
) -> Ints:
    pairs, count = np.empty(len(gains), np.int64), 0
    for pair in range(len(gains)):
        if gains[pair] > 0 and of_track[tracks[pair]] < 0 and of_detection[detections[pair]] < 0:
            pairs[count] = pair
            count += 1
    return pairs[:count]


@kernel
def _settle(
    tracks: Ints, detections: Ints, gains: Floats, of_track: Ints, of_detection: Ints
) -> Ints:
    """Make the matches that need no solver. Returns the other pairs and their knots, by knot."""
    pairs = _open_pairs(tracks, detections, gains, of_track, of_detection)
    if len(pairs):
        # A pair worth more than the two that it could displace is in an optimal assignment.
        best_of_track, track_second = _best_pairs(tracks, gains, pairs, len(of_track))
        best, second = _best_pairs(detections, gains, pairs, len(of_detection))
        for pair in pairs:
            track, detection = tracks[pair], detections[pair]
            is_mutual = best_of_track[track] == pair and best[detection] == pair
            if is_mutual and gains[pair] >= track_second[track] + second[detection]:
                of_track[track], of_detection[detection] = detection, track
        pairs = _open_pairs(tracks, detections, gains, of_track, of_detection)
    if len(pairs):
        _grant_wishes(detections, tracks, gains, pairs, of_detection, of_track)
        pairs = _open_pairs(tracks, detections, gains, of_track, of_detection)
    if len(pairs):
        _grant_wishes(tracks, detections, gains, pairs, of_track, of_detection)
        pairs = _open_pairs(tracks, detections, gains, of_track, of_detection)
    knots = np.empty((2, len(pairs)), np.int64)
    if len(pairs):
        labels = connected_groups(
            tracks[pairs], detections[pairs], len(of_track), len(of_detection)
        )
        for place, index in enumerate(np.argsort(labels)):
            knots[0, place], knots[1, place] = pairs[index], labels[index]
    return knots


@kernel
def _grant_wishes(
    choosers: Ints, choices: Ints, gains: Floats, pairs: Ints, of_chooser: Ints, of_choice: Ints
) -> None:
    """Where no two choosers of a connected group want the same thing most, each gets its wish."""
    labels = connected_groups(choosers[pairs], choices[pairs], len(of_chooser), len(of_choice))
    best, _ = _best_pairs(choosers, gains, pairs, len(of_chooser))
    wanted = np.zeros(len(of_choice), np.bool_)
    disputed = np.zeros(len(of_chooser) + len(of_choice), np.bool_)
    for place, pair in enumerate(pairs):
        if best[choosers[pair]] == pair:
            disputed[labels[place]] |= wanted[choices[pair]]
            wanted[choices[pair]] = True
    for place, pair in enumerate(pairs):
        if best[choosers[pair]] == pair and not disputed[labels[place]]:
            of_chooser[choosers[pair]], of_choice[choices[pair]] = choices[pair], choosers[pair]


@kernel
def _knot_costs(
    tracks: Ints, detections: Ints, gains: Floats, knots: Ints, start: int
) -> tuple[Floats, Ints, Ints, int]:
    """The knot at `start` as a square cost matrix, its tracks and detections, and its end."""
    stop = start + int(np.searchsorted(knots[1, start:], knots[1, start], side="right"))
    pairs = knots[0, start:stop]
    rows, columns = np.unique(tracks[pairs]), np.unique(detections[pairs])
    side = max(len(rows), len(columns))
    costs = np.zeros((side, side))
    for pair in pairs:
        row = np.searchsorted(rows, tracks[pair])
        costs[row, np.searchsorted(columns, detections[pair])] = -gains[pair]
    return costs, rows, columns, stop


@kernel
def _accept(
    costs: Floats, rows: Ints, columns: Ints, chosen: Ints, of_track: Ints, of_detection: Ints
) -> None:
    for row, track in enumerate(rows):
        if costs[row, chosen[row]] < 0:
            detection = columns[chosen[row]]
            of_track[track], of_detection[detection] = detection, track
