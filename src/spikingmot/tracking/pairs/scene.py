"""What the boxes of a frame say together: who hides whom, and how they all moved."""

import numpy as np

from spikingmot.arrays import Bools, Floats, Ints, kernel
from spikingmot.boxes import area, intersection, iou, overlapping_pairs
from spikingmot.tracking.association import overlaps
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.tracks import MISSES, STREAM

ESTABLISHED_SECONDS = 0.5
SCENE_SECONDS = 5.0  # the memory of the scene's running means
SOLID_SCORE = 0.6  # a box that scores less may be false, and hides others only in part
MAX_STEP = 0.3  # box heights a frame; one wrong guess must not move the whole scene


def new_scenes(fps: Floats) -> Floats:
    scenes = np.zeros((len(fps), at.SCENE_COLUMNS))
    scenes[:, at.FRAME_SECONDS] = 1 / fps
    scenes[:, at.EXTENT : at.EXTENT + 4] = np.inf, np.inf, -np.inf, -np.inf
    return scenes


@kernel
def surroundings(boxes: Floats, scores: Floats, streams: Ints) -> Floats:
    """Each detection's place among the others. The lower of two boxes is taken to be in front."""
    around = np.zeros((len(boxes), at.SURROUNDINGS))
    rows, others = overlapping_pairs(boxes, streams, boxes, streams)
    for pair in range(len(rows)):
        row, other = rows[pair], others[pair]
        if row == other:
            continue
        covered = intersection(boxes, row, boxes, other) / area(boxes, row)
        share = covered * min(scores[other] / SOLID_SCORE, 1.0)
        around[row, at.NEIGHBOURS] += share
        if boxes[other, 3] <= boxes[row, 3]:
            around[row, at.IN_FRONT] = max(around[row, at.IN_FRONT], share)
        elif share > around[row, at.BEHIND]:
            offset = boxes[other, 0] + boxes[other, 2] - boxes[row, 0] - boxes[row, 2]
            widths = boxes[other, 2] - boxes[other, 0] + boxes[row, 2] - boxes[row, 0]
            around[row, at.BEHIND], around[row, at.OCCLUDER_SIDE] = share, offset / widths
        if scores[other] > scores[row]:
            overlap = iou(boxes, row, boxes, other)
            around[row, at.DUPLICATION] = max(around[row, at.DUPLICATION], overlap)
            around[row, at.ENCLOSED] = max(around[row, at.ENCLOSED], covered)
            lead = covered * (scores[other] - scores[row])
            around[row, at.OUTSCORED] = max(around[row, at.OUTSCORED], lead)
    return around


@kernel
def first_guess(
    life: Ints, predicted: Floats, boxes: Floats, classes: Ints, streams: Ints
) -> tuple[Ints, Floats]:
    """For each detection, the active track with which it is a mutual best overlap, and the IoU."""
    tracks, detections, ious = overlaps(life, predicted, boxes, classes, streams)
    track_best, best = np.zeros(len(life)), np.zeros(len(boxes))
    for pair in range(len(ious)):
        if life[tracks[pair], MISSES] == 0:
            track_best[tracks[pair]] = max(track_best[tracks[pair]], ious[pair])
            best[detections[pair]] = max(best[detections[pair]], ious[pair])
    guesses = np.full(len(boxes), -1)
    for pair in range(len(ious)):
        if ious[pair] == track_best[tracks[pair]] == best[detections[pair]]:
            guesses[detections[pair]] = tracks[pair]
            track_best[tracks[pair]] = -1.0  # taken, should another box tie
    return guesses, best


@kernel
def is_explained(guesses: Ints, ious: Floats, traits: Floats) -> Bools:
    """Which detections plainly continue an established track."""
    explained = np.zeros(len(guesses), np.bool_)
    for row, track in enumerate(guesses):
        if track >= 0:
            explained[row] = ious[row] > 0.5 and traits[track, at.AGE] >= ESTABLISHED_SECONDS
    return explained


@kernel
def measure_motion(
    scenes: Floats, life: Ints, references: Floats, boxes: Floats, guesses: Ints, ious: Floats
) -> None:
    """Set each scene's common motion, the camera's or a crowd's, from the guessed matches.

    Feet move least, so the vertical shift is that of the lower edge. Small boxes place the camera
    most precisely, and weigh most.
    """
    sums = np.zeros((len(scenes), 5))
    for row, track in enumerate(guesses):
        if track < 0:
            continue
        x1, y1 = references[track, at.LAST, 0], references[track, at.LAST, 1]
        x2, y2 = references[track, at.LAST, 2], references[track, at.LAST, 3]
        stream, height = life[track, STREAM], y2 - y1
        weight, limit = ious[row] / height, MAX_STEP * height
        along_x = (boxes[row, 0] + boxes[row, 2] - x1 - x2) / 2
        sums[stream, 0] += weight * min(max(along_x, -limit), limit)
        sums[stream, 1] += weight * min(max(boxes[row, 3] - y2, -limit), limit)
        sums[stream, 2] += weight * np.log((boxes[row, 3] - boxes[row, 1]) / height)
        sums[stream, 3] += weight
        sums[stream, 4] += 1
    for stream in range(len(scenes)):
        # One or two objects say little about the camera.
        share = 1 / sums[stream, 3] if sums[stream, 4] > 2 else 0.0
        scenes[stream, at.SHIFT] = share * sums[stream, 0]
        scenes[stream, at.SHIFT + 1] = share * sums[stream, 1]
        scenes[stream, at.STATURE] += share * sums[stream, 2]


@kernel
def update_statistics(
    scenes: Floats, boxes: Floats, scores: Floats, streams: Ints, explained: Bools, ious: Floats
) -> None:
    """Fold a frame into the running means by which a network adapts to footage and detector.

    Boxes count by their scores, so that it matters little where the detector cuts those off.
    """
    start = 0
    for stop in range(1, len(boxes) + 1):
        if stop < len(boxes) and streams[stop] == streams[start]:
            continue
        scene = scenes[streams[start]]
        scene[at.ELAPSED] += scene[at.FRAME_SECONDS]
        rate = min(scene[at.FRAME_SECONDS] / min(scene[at.ELAPSED], SCENE_SECONDS), 1.0)
        scene[at.COUNT] = scores[start:stop].sum()
        scene[at.USUAL_COUNT] += rate * (scene[at.COUNT] - scene[at.USUAL_COUNT])
        mean_score = (scores[start:stop] ** 2).sum() / scene[at.COUNT]
        scene[at.MEAN_SCORE] += rate * (mean_score - scene[at.MEAN_SCORE])
        spread = unrest = churn = 0.0
        for row in range(start, stop):
            weight = scores[row] / scene[at.COUNT]
            spread += weight * abs(scores[row] - scene[at.MEAN_SCORE])
            unrest += weight * min(1 - ious[row], 0.5)
            churn += weight * (not explained[row])
            for edge in range(2):
                low, high = at.EXTENT + edge, at.EXTENT + edge + 2
                scene[low] = min(scene[low], boxes[row, edge])
                scene[high] = max(scene[high], boxes[row, edge + 2])
        scene[at.SCORE_SPREAD] += rate * (spread - scene[at.SCORE_SPREAD])
        scene[at.UNREST] += rate * (unrest - scene[at.UNREST])
        scene[at.CHURN] += rate * (churn - scene[at.CHURN])
        start = stop
