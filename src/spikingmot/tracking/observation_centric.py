"""OC-SORT's association, which trusts a track's observed boxes above its predicted ones."""

from dataclasses import dataclass

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.boxes import to_cxcywh, warp_boxes
from spikingmot.predictors.base import State
from spikingmot.predictors.still import replace_matched
from spikingmot.tracking.assignment import Matching
from spikingmot.tracking.association import Association, overlaps
from spikingmot.tracking.cascade import Stage, stage_gains
from spikingmot.tracking.life_cycle import LifeCycle
from spikingmot.tracking.tracks import Detections, Tracks

LOOK_BACK = 3  # frames over which a direction is measured


@dataclass(frozen=True)
class ObservationCentric(Association):
    """Matches predictions, with a bonus for keeping direction, and then last observed boxes."""

    stage: Stage
    direction_weight: float
    life_cycle: LifeCycle

    def start(self, detections: Detections, scene: State) -> State:
        # The centres seen in the last frames, newest first, with NaN for a miss.
        centres = np.full((len(detections.boxes), LOOK_BACK, 2), np.nan)
        centres[:, 0] = to_cxcywh(detections.boxes)[:, :2]
        directions = np.zeros((len(centres), 2))
        return {"observed": detections.boxes.copy(), "centres": centres, "direction": directions}

    def warp(self, memory: State, warps: Floats) -> None:
        memory["observed"] = warp_boxes(memory["observed"], warps)
        memory["centres"] = memory["centres"] @ warps[:, :, :2].mT + warps[:, None, :, 2]

    def match(
        self, tracks: Tracks, predicted: Floats, detections: Detections, scene: State
    ) -> tuple[Ints, Floats]:
        boxes, scores, classes, streams, _ = detections
        observed = tracks.memory["observed"]
        path = observed, tracks.memory["centres"], tracks.memory["direction"]
        matching = Matching(len(predicted), len(boxes))
        for references, weight in ((predicted, self.direction_weight), (observed, 0.0)):
            rows, columns, ious = overlaps(tracks.life, references, boxes, classes, streams)
            gains = stage_gains(tracks.life, scores, rows, columns, ious, *self.stage)
            _reward_direction(gains, ious, weight, rows, columns, boxes, scores, *path)
            matching.assign(rows, columns, gains)
        matches = matching.detection_of_track
        _extend_paths(matches, boxes, *path)
        tracks.memory["observed"] = replace_matched(observed, matches, boxes)
        return matches, scores


@kernel
def _heading(
    observed: Floats, centres: Floats, track: int, boxes: Floats, row: int
) -> tuple[float, float]:
    """The unit vector to a box from the track's oldest recent centre, or else from its last."""
    x = (observed[track, 0] + observed[track, 2]) / 2
    y = (observed[track, 1] + observed[track, 3]) / 2
    for back in range(LOOK_BACK):
        if not np.isnan(centres[track, back, 0]):
            x, y = centres[track, back, 0], centres[track, back, 1]
    along_x = (boxes[row, 0] + boxes[row, 2]) / 2 - x
    along_y = (boxes[row, 1] + boxes[row, 3]) / 2 - y
    length = np.hypot(along_x, along_y) + 1e-6
    return along_x / length, along_y / length


@kernel
def _reward_direction(
    gains: Floats,
    ious: Floats,
    weight: float,
    tracks: Ints,
    detections: Ints,
    boxes: Floats,
    scores: Floats,
    observed: Floats,
    centres: Floats,
    directions: Floats,
) -> None:
    """Pairs pass the gate on IoU alone; those that do then gain their IoU plus the bonus."""
    for pair in range(len(gains)):
        if gains[pair] > 0:
            track, detection = tracks[pair], detections[pair]
            along_x, along_y = _heading(observed, centres, track, boxes, detection)
            cosine = along_x * directions[track, 0] + along_y * directions[track, 1]
            gains[pair] = ious[pair] + weight * scores[detection] * np.arcsin(cosine) / np.pi


@kernel
def _extend_paths(
    matches: Ints, boxes: Floats, observed: Floats, centres: Floats, directions: Floats
) -> None:
    for track, row in enumerate(matches):
        if row >= 0:
            heading = _heading(observed, centres, track, boxes, row)
            directions[track, 0], directions[track, 1] = heading
        for axis in range(2):
            for back in range(LOOK_BACK - 1, 0, -1):
                centres[track, back, axis] = centres[track, back - 1, axis]
            centre = (boxes[row, axis] + boxes[row, axis + 2]) / 2 if row >= 0 else np.nan
            centres[track, 0, axis] = centre
