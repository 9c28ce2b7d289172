"""Tells, while the loop tracks, which of its pairs were right, and keeps the instructive ones."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import overlapping_pairs, paired_iou
from spikingmot.data.sequence import NO_ID, BoxTable
from spikingmot.predictors.base import State
from spikingmot.tracking.assignment import Matching, connected_groups
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.pairs.association import REAL, SAME, PairAssociation, Pairs
from spikingmot.tracking.pairs.candidates import NEW, rival_groups
from spikingmot.tracking.pairs.network import MAX_LOGIT
from spikingmot.tracking.tracks import STREAM, Detections, Tracks

MIN_IOU = 0.3
SOURCE_BONUS = 0.15  # of IoU, for the object that a simulated detection was made from
CANDIDATES = 3  # identities that a track keeps votes for
TELLING_ERROR = 0.002  # a wrong pair with this much probability is always kept
HARD_ERROR = 0.2  # and so is a knot of rivals with this much error in all
MIN_KEEP = 0.08


class Lesson(NamedTuple):
    """Pairs to learn from, in whole groups of rivals."""

    features: Floats
    groups: Ints
    targets: Floats  # (pairs, 2), as the logits are; SAME is -1 for a pair without a track
    weights: Floats  # the inverse of the chance of being kept


def identify(detections: BoxTable, objects: BoxTable) -> Floats:
    """(detections, 2): the id of the true object that scoring would pair each with, and the IoU."""
    rows, truths = overlapping_pairs(
        detections.boxes, detections.frames, objects.boxes, objects.frames
    )
    ious = paired_iou(detections.boxes, rows, objects.boxes, truths)
    bonus = SOURCE_BONUS * (detections.ids[rows] == objects.ids[truths])
    matching = Matching(len(detections), len(objects))
    matching.assign(rows, truths, (ious > MIN_IOU) * (ious + bonus) ** 2)
    chosen = matching.detection_of_track[rows] == truths
    labels = np.tile([NO_ID, 0.0], (len(detections), 1))
    labels[rows[chosen]] = np.stack([objects.ids[truths[chosen]], ious[chosen]], axis=1)
    return labels


@dataclass(frozen=True)
class Apprentice(PairAssociation):
    """Matches by the network, mistakes included, and appends what it should have done to `lessons`.

    The detections carry the result of `identify` as their embeddings. A track's identity is a vote
    among those that it has matched, which fades over `vote_seconds`: so the network learns to undo
    a recent swap, and to accept an old one.
    """

    vote_seconds: float
    rng: np.random.Generator
    lessons: list[Lesson] = field(default_factory=list)

    def start(self, detections: Detections, scene: State) -> State:
        identities = np.full((len(detections.boxes), CANDIDATES), float(NO_ID))
        votes = np.zeros_like(identities)
        if detections.embeddings is not None:
            identities[:, 0], votes[:, 0] = detections.embeddings.T
        return super().start(detections, scene) | {"identities": identities, "votes": votes}

    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        matches, reality, pairs = self.match_pairs(
            tracks, predicted, detections, scene, unaided=True
        )
        assert detections.embeddings is not None
        ballots = tracks.memory["identities"], tracks.memory["votes"], detections.embeddings
        if len(pairs.tracks):
            targets = _targets(pairs, *ballots)
            self.lessons.append(self._lesson(pairs, targets, len(tracks), len(reality)))
        seconds = scene["state"][tracks.life[:, STREAM], at.FRAME_SECONDS]
        tracks.memory["votes"] *= np.exp(-seconds / self.vote_seconds)[:, None]
        _vote(matches, *ballots)
        return matches, reality

    def _lesson(self, pairs: Pairs, targets: Floats, tracks: int, detections: int) -> Lesson:
        """Drop the plainly wrong pairs, and keep only a weighted sample of the easy knots."""
        errors = _errors(pairs.logits, pairs.groups, targets)
        matters = (targets[:, SAME] != 0) | (self.rng.random(len(errors)) < errors / TELLING_ERROR)
        rows = np.flatnonzero(matters)
        owners = np.where(pairs.tracks == NEW, tracks + pairs.detections, pairs.tracks)[rows]
        knots = connected_groups(owners, pairs.detections[rows], tracks + detections, detections)
        chances = (np.bincount(knots, errors[rows]) / HARD_ERROR).clip(MIN_KEEP, 1)
        is_kept = (self.rng.random(len(chances)) < chances)[knots]
        kept = rows[is_kept]
        groups = rival_groups(pairs.tracks[kept], pairs.detections[kept], tracks)
        weights = (1 / chances[knots[is_kept]]).astype(np.float32)
        return Lesson(pairs.features[kept], groups, targets[kept], weights)


def _targets(pairs: Pairs, identities: Floats, votes: Floats, labels: Floats) -> Floats:
    """The right matches are those that together agree with the most votes."""
    claims = _claims(pairs.tracks, pairs.detections, identities, votes, labels)
    matching = Matching(len(votes), len(labels))
    matching.assign(pairs.tracks, pairs.detections, claims)
    same = matching.track_of_detection[pairs.detections] == pairs.tracks
    same = np.where(pairs.tracks == NEW, -1, same)
    return np.stack([same, labels[pairs.detections, 1]], axis=1, dtype=np.float32)


@kernel
def _claims(
    tracks: Ints, detections: Ints, identities: Floats, votes: Floats, labels: Floats
) -> Floats:
    claims = np.zeros(len(tracks))
    for pair, track in enumerate(tracks):
        for slot in range(0 if track == NEW else CANDIDATES):
            if identities[track, slot] == labels[detections[pair], 0] != NO_ID:
                claims[pair] = votes[track, slot]
    return claims


@kernel
def _vote(matches: Ints, identities: Floats, votes: Floats, labels: Floats) -> None:
    for track, row in enumerate(matches):
        if row < 0 or labels[row, 0] == NO_ID:
            continue
        slot = int(np.argmin(votes[track]))
        for known in range(CANDIDATES):
            if identities[track, known] == labels[row, 0]:
                slot = known
        if identities[track, slot] != labels[row, 0]:
            identities[track, slot], votes[track, slot] = labels[row, 0], 0.0
        votes[track, slot] += labels[row, 1]


@kernel
def _errors(logits: Floats, groups: Ints, targets: Floats) -> Floats:
    """How far each pair's probabilities are from its targets."""
    odds = np.exp(np.minimum(logits[:, SAME], MAX_LOGIT)) * (targets[:, SAME] >= 0)
    totals = np.ones(groups.size)
    for pair in range(len(odds)):
        totals[groups[pair, 0]] += odds[pair]
        totals[groups[pair, 1]] += odds[pair]
    errors = np.zeros(len(odds))
    for pair in range(len(odds)):
        for side in range(2):
            errors[pair] += abs(
                odds[pair] / totals[groups[pair, side]] - max(targets[pair, SAME], 0)
            )
        if targets[pair, SAME] != 0:
            errors[pair] += (1 / (1 + np.exp(-logits[pair, REAL])) - targets[pair, REAL]) ** 2 / 2
    return errors
