"""Association by a network's scores of the plausible pairs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints, kernel
from spikingmot.boxes import iou, warp_boxes
from spikingmot.data.sequence import NO_ID
from spikingmot.predictors.base import State
from spikingmot.predictors.runtime import Runner
from spikingmot.tracking.assignment import Matching
from spikingmot.tracking.association import Association
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.pairs import memory, scene
from spikingmot.tracking.pairs.candidates import (
    NEW,
    PLAIN_IOU,
    candidate_pairs,
    open_questions,
    rival_groups,
)
from spikingmot.tracking.pairs.features import pair_features
from spikingmot.tracking.tracks import ID, Detections, Tracks

# The network's two logits for a pair: they are one object; the detection is a real object.
SAME, REAL = range(2)
PLAIN_LOGIT = 8.0  # both, for a pair too plain to ask the network about
MIN_SCORE = 0.1  # fainter boxes take no part: some detectors give floods of them, nearly all false
DOUBTFUL_SCORE, GOOD_SCORE = 0.45, 0.6
ALONE_IOU = 0.3  # enough to continue a track, for a good box that touches no other
APART, NEAR_COPY = 0.3, 0.8  # IoU with a box that scores higher


class Pairs(NamedTuple):
    """One frame's candidates, and what the network, if asked about them all, made of them."""

    tracks: Ints
    detections: Ints
    features: Floats
    groups: Ints
    logits: Floats


@dataclass(frozen=True)
class PairAssociation(Association):
    """Matches so that the total logit is largest.

    The life cycle judges a detection not by its score, but by the network's probability that it
    is a real object and, if it is matched, rightly so.

    Args:
        runner: The pair network, from `features` and `groups` to `logits`.
        min_logit: What a pair must beat. Raise it to break tracks sooner than risk a wrong match.
        wariness: What is added to that if the box is surely false. Leaving a real box unmatched
            costs a new id, and leaving a false one costs nothing.
    """

    runner: Runner
    min_logit: float
    wariness: float
    life_cycle: LifeCycle

    def open(self, fps: Floats) -> State:
        return {"state": scene.new_scenes(fps)}

    def start(self, detections: Detections, scene: State) -> State:
        boxes, scores, _, streams, _ = detections
        references, traits = memory.new_memory(boxes, scores, streams, scene["state"])
        return {"boxes": references, "traits": traits}

    def warp(self, memory: State, warps: Floats) -> None:
        boxes = warp_boxes(memory["boxes"].reshape(-1, 4), warps.repeat(at.REFERENCES, axis=0))
        memory["boxes"] = boxes.reshape(-1, at.REFERENCES, 4)

    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        return self.match_pairs(tracks, predicted, detections, scene, unaided=False)[:2]

    def match_pairs(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State, unaided: bool
    ) -> tuple[Ints, Floats, Pairs]:
        """`match`, and the pairs behind it, which training learns from.

        `unaided` leaves every decision to the network, with no shortcut and no safeguard.
        """
        boxes, scores, classes, streams, _ = detections
        known = tracks.memory["boxes"], tracks.memory["traits"], tracks.life, scene["state"]
        rows, columns, asked, obvious, features, groups, around = _propose(
            *known, predicted, boxes, scores, classes, streams, unaided
        )
        if len(asked):
            answers = self.runner({"features": features, "groups": groups})["logits"]
        else:
            answers = np.empty((0, 2), np.float32)
        logits, gains = _weigh(rows, asked, obvious, answers, self.min_logit, self.wariness)
        matching = Matching(len(predicted), len(boxes))
        matching.assign(rows, columns, gains)
        matches = matching.detection_of_track
        reality = _conclude(*known, rows, columns, logits, matches, boxes, scores, around)
        if not unaided:
            owners, on_trial = matching.track_of_detection, float(self.life_cycle.birth_score)
            _safeguard(reality, owners, tracks.life, scores, around, on_trial)
        return matches, reality, Pairs(rows, columns, features, groups, logits)


@kernel
def _propose(
    references: Floats,
    traits: Floats,
    life: Ints,
    scenes: Floats,
    predicted: Floats,
    boxes: Floats,
    scores: Floats,
    classes: Ints,
    streams: Ints,
    unaided: bool,
) -> tuple[Ints, Ints, Ints, Bools, Floats, Ints, Floats]:
    """All that comes before the network, in one call."""
    count, kept = len(scores), np.flatnonzero(scores >= MIN_SCORE)
    boxes, scores, classes, streams = boxes[kept], scores[kept], classes[kept], streams[kept]
    guesses, ious = scene.first_guess(life, predicted, boxes, classes, streams)
    explained = scene.is_explained(guesses, ious, traits)
    scene.measure_motion(scenes, life, references, boxes, guesses, ious)
    scene.update_statistics(scenes, boxes, scores, streams, explained, ious)
    memory.carry_forward(references, traits, life, predicted, scenes)
    around = scene.surroundings(boxes, scores, streams)
    tracks, rows = candidate_pairs(references, life, scenes, boxes, classes, streams, explained)
    if unaided:
        asked = np.arange(len(tracks))
    else:
        asked = open_questions(tracks, rows, life, guesses, ious, scores)
    obvious = np.zeros(len(tracks), np.bool_)
    for pair in range(0 if unaided else len(tracks)):
        track, row = tracks[pair], rows[pair]
        if track != NEW and scores[row] >= GOOD_SCORE and around[row, at.NEIGHBOURS] == 0:
            obvious[pair] = iou(predicted, track, boxes, row) > ALONE_IOU
        elif track == guesses[row] and scores[row] >= DOUBTFUL_SCORE:
            obvious[pair] = ious[row] > PLAIN_IOU
    pairs = tracks[asked], rows[asked]
    features = pair_features(
        *pairs, references, traits, life, scenes, boxes, scores, streams, around
    )
    groups, around_all = rival_groups(*pairs, len(life)), np.zeros((count, at.SURROUNDINGS))
    around_all[kept] = around
    return tracks, kept[rows], asked, obvious, features, groups, around_all


@kernel
def _weigh(
    tracks: Ints, asked: Ints, obvious: Bools, answers: Floats, min_logit: float, wariness: float
) -> tuple[Floats, Floats]:
    """Every pair's logits, and its gain in the assignment."""
    logits = np.full((len(tracks), 2), PLAIN_LOGIT, np.float32)
    for answer, pair in enumerate(asked):
        logits[pair, SAME], logits[pair, REAL] = answers[answer, SAME], answers[answer, REAL]
    gains = np.zeros(len(tracks))
    for pair, track in enumerate(tracks):
        if track != NEW:
            falsity = 1 / (1 + np.exp(logits[pair, REAL]))
            gains[pair] = logits[pair, SAME] - min_logit - wariness * falsity
            if obvious[pair]:  # so small a gain decides only if both would be left unmatched
                gains[pair] = max(gains[pair], 1e-6)
    return logits, gains


@kernel
def _conclude(
    references: Floats,
    traits: Floats,
    life: Ints,
    scenes: Floats,
    tracks: Ints,
    detections: Ints,
    logits: Floats,
    matches: Ints,
    boxes: Floats,
    scores: Floats,
    around: Floats,
) -> Floats:
    """Remember the matches, and return the probability that each detection is a real object."""
    chosen = np.full(len(boxes), -1)
    track_rival, rival = np.zeros(len(life)), np.zeros(len(boxes))  # 0 is the logit of no match
    for pair, track in enumerate(tracks):
        row = detections[pair]
        if track == NEW:  # the last pair of its detection
            chosen[row] = pair if chosen[row] < 0 else chosen[row]
        elif matches[track] == row:
            chosen[row] = pair
        else:
            track_rival[track] = max(track_rival[track], logits[pair, SAME])
            rival[row] = max(rival[row], logits[pair, SAME])
    reality, doubts = np.zeros(len(boxes)), np.zeros(len(life))
    for row, pair in enumerate(chosen):
        if pair >= 0:
            reality[row] = 1 / (1 + np.exp(-logits[pair, REAL]))
            if tracks[pair] != NEW:
                lead = logits[pair, SAME] - max(track_rival[tracks[pair]], rival[row])
                doubts[tracks[pair]] = 1 / (1 + np.exp(lead))
                reality[row] *= 1 - doubts[tracks[pair]]
    memory.remember(references, traits, life, scenes, matches, doubts, boxes, scores, around)
    return reality


@kernel
def _safeguard(
    reality: Floats, owners: Ints, life: Ints, scores: Floats, around: Floats, on_trial: float
) -> None:
    """Bound the network's verdicts by the scores, for detectors unlike those that it learned from.

    It judges a score against the scene's others, so it may doubt a good box among better ones, or
    believe in clutter where there is nothing else. `on_trial` starts a track, but earns no id.
    """
    for row, track in enumerate(owners):
        is_suspect = track < 0 or around[row, at.DUPLICATION] > NEAR_COPY
        if is_suspect and scores[row] < DOUBTFUL_SCORE:
            reality[row] = min(reality[row], on_trial)
        elif around[row, at.DUPLICATION] < APART:
            is_known = track >= 0 and life[track, ID] != NO_ID
            if scores[row] >= (DOUBTFUL_SCORE if is_known else GOOD_SCORE):
                reality[row] = max(reality[row], on_trial if track < 0 else 1.0)
