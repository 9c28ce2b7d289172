"""Random damage to detections, so that training meets more detectors than were imitated."""

from dataclasses import dataclass, replace

import numpy as np

from spikingmot.boxes import displace
from spikingmot.data.sequence import BoxTable

Range = tuple[float, float]


@dataclass(frozen=True)
class Damage:
    """A recipe. A plain number is a chance per clip; a range gives the strength when it applies."""

    jitter: float = 0.0
    box_noise: Range = (0.0, 0.05)  # standard deviation, in box sides
    dim_objects: float = 0.0
    dim_score: Range = (0.6, 1.0)  # a factor on the scores of each object
    warp_scores: float = 0.0
    score_power: Range = (0.3, 4.0)
    score_noise: Range = (0.0, 0.08)
    remove_scores: float = 0.0
    raise_floor: float = 0.0
    floor: Range = (0.0, 0.15)  # the share of boxes, lowest scores first, that the user cuts off
    drop: float = 0.0
    drop_rate: Range = (0.0, 0.2)
    add_ghosts: float = 0.0
    ghost_share: Range = (0.05, 0.35)  # of the identities
    ghost_score: Range = (0.15, 0.65)  # a factor on the scores of each ghost

    def haunt(
        self, objects: BoxTable, detections: BoxTable, rng: np.random.Generator
    ) -> tuple[BoxTable, BoxTable]:
        """Turn some objects into ghosts, like reflections: detected faintly, and not to be tracked.

        Returns the objects that stay real, and the detections, which carry their objects' ids.
        """
        if rng.random() >= self.add_ghosts or not len(detections) or detections.scores.min() < 0:
            return objects, detections
        # One more than there are identities: NO_ID reads the last, which is no ghost.
        is_ghost = np.append(
            rng.random(objects.ids.max(initial=0) + 1) < rng.uniform(*self.ghost_share), 0
        )
        factors = np.where(is_ghost, rng.uniform(*self.ghost_score, len(is_ghost)), 1)
        faded = replace(detections, scores=detections.scores * factors[detections.ids])
        return objects[is_ghost[objects.ids] == 0], faded

    def degrade(self, detections: BoxTable, rng: np.random.Generator) -> BoxTable:
        """The same detections as another, often worse, detector might give them."""
        if len(detections) == 0:
            return detections
        boxes, scores = detections.boxes, detections.scores
        keep = np.ones(len(detections), np.bool_)
        scored = scores.min() >= 0
        if rng.random() < self.jitter:
            boxes = displace(boxes, rng.normal(0, rng.uniform(*self.box_noise), boxes.shape))
        if scored and rng.random() < self.dim_objects:
            scores = scores * rng.uniform(*self.dim_score, detections.ids.max() + 2)[detections.ids]
        if scored and rng.random() < self.warp_scores:
            noise = rng.normal(0, rng.uniform(*self.score_noise), len(scores))
            scores = (scores + noise).clip(0.01, 1) ** log_uniform(self.score_power, rng)
            scores = scores * rng.uniform(0.7, 1)
        if rng.random() < self.raise_floor:
            keep &= scores >= np.quantile(scores, rng.uniform(*self.floor))
        if scored and rng.random() < self.remove_scores:
            # Whoever throws scores away has used them to throw away the doubtful boxes first.
            keep &= scores >= np.median(scores) / 2
            scores = np.full(len(scores), -1.0)
        if rng.random() < self.drop:
            keep &= rng.random(len(keep)) >= rng.uniform(*self.drop_rate)
        return replace(detections, boxes=boxes, scores=scores)[keep]


def log_uniform(limits: Range, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(limits))))
