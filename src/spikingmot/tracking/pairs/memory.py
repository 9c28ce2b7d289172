"""What a track remembers of its past, in constant space: reference boxes and running traits."""

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel
from spikingmot.tracking.pairs import layout as at
from spikingmot.tracking.pairs.candidates import distance
from spikingmot.tracking.tracks import MISSES, STREAM

VELOCITY_SECONDS, DRIFT_SECONDS = 0.08, 0.5
COAST_SECONDS = 0.5  # how long a lost track keeps moving
# Each Kalman filter's box and columns; its velocity's variance a second, in clear errors² per
# second²; and the seconds over which that velocity fades.
FILTERS = ((at.STEADY, at.STEADY_FILTER, 60.0, 1.5), (at.CRUISING, at.CRUISING_FILTER, 2.0, 20.0))


@kernel
def _rate(frame_seconds: float, seconds: float) -> float:
    """The weight of one frame in a running mean that remembers about `seconds`."""
    return frame_seconds / (frame_seconds + seconds)


@kernel
def new_memory(
    boxes: Floats, scores: Floats, streams: Ints, scenes: Floats
) -> tuple[Floats, Floats]:
    """The reference boxes and traits of tracks that begin at `boxes`."""
    references = np.empty((len(boxes), at.REFERENCES, 4))
    traits = np.zeros((len(boxes), at.TRAITS))
    for row, stream in enumerate(streams):
        for reference in range(at.REFERENCES):
            for edge in range(4):
                references[row, reference, edge] = boxes[row, edge]
        traits[row, at.SCORE : at.USUAL_SCORE + 1] = scores[row]
        traits[row, at.SETTLED_STATURE : at.USUAL_STATURE + 1] = scenes[stream, at.STATURE]
        traits[row, at.SURPRISE : at.SURPRISE + 4] = 0.05
        traits[row, at.AGE] = scenes[stream, at.FRAME_SECONDS]
        traits[row, at.ATTENDANCE] = 1.0
        traits[row, at.PEAK_SCORE], traits[row, at.WEAVING] = scores[row], 0.1
        for _, first, _, _ in FILTERS:
            traits[row, first + at.PLACE_VARIANCE] = traits[row, first + at.VELOCITY_VARIANCE] = 1.0
    return references, traits


@kernel
def carry_forward(
    references: Floats, traits: Floats, life: Ints, predicted: Floats, scenes: Floats
) -> None:
    """Move the reference boxes into the new frame."""
    for track in range(len(life)):
        for axis in range(2):
            shift = scenes[life[track, STREAM], at.SHIFT + axis]
            low, high = traits[track, at.VELOCITY + axis], traits[track, at.VELOCITY + axis + 2]
            size = references[track, at.CARRIED, axis + 2] - references[track, at.CARRIED, axis]
            growth = max((high - low) / 4, -size / 4)  # sizes change less steadily than places
            for edge, sign in ((axis, -1), (axis + 2, 1)):
                references[track, at.PREDICTED, edge] = predicted[track, edge]
                for reference, first, _, _ in FILTERS:
                    references[track, reference, edge] += traits[track, first + axis]
                references[track, at.CARRIED, edge] += (low + high) / 2 + sign * growth
                for reference in range(at.CARRIED, at.REFERENCES):
                    references[track, reference, edge] += shift


@kernel
def remember(
    references: Floats,
    traits: Floats,
    life: Ints,
    scenes: Floats,
    matches: Ints,
    doubts: Floats,
    boxes: Floats,
    scores: Floats,
    around: Floats,
) -> None:
    """Fold each track's match, or its miss, into its memory."""
    for track, row in enumerate(matches):
        scene = scenes[life[track, STREAM]]
        seconds = scene[at.FRAME_SECONDS]
        trait = traits[track]
        trait[at.ATTENDANCE] += _rate(seconds, 1.0) * ((row >= 0) - trait[at.ATTENDANCE])
        trait[at.STALENESS] += seconds
        for _, first, agility, fading in FILTERS:
            _loosen(trait[first:], seconds, agility, fading)
        if row < 0:
            _coast(trait, seconds)
            continue
        frames = life[track, MISSES] + 1
        hidden, hiding = around[row, at.BEHIND], around[row, at.IN_FRONT]
        clarity = max((1 - hidden) ** 2 * (1 - hiding / 2) * (1 - doubts[track]), 0.02)
        _follow(references[track], trait, boxes[row], frames, seconds)
        weaving = min(distance(references, track, at.CRUISING, boxes, row), 1.0)
        trait[at.WEAVING] += _rate(seconds, 1.0) * (weaving - trait[at.WEAVING])
        for reference, first, _, _ in FILTERS:
            _correct(references[track, reference], trait[first:], boxes[row], clarity)
        _average(references[track], trait, boxes[row], clarity, frames, scene)

        recently = _rate(seconds, at.MEAN_SECONDS[0])
        trait[at.AGE] += seconds
        trait[at.SCORE], trait[at.HIDDEN], trait[at.HIDING] = scores[row], hidden, hiding
        trait[at.RECENT_SCORE] += recently * (scores[row] - trait[at.RECENT_SCORE])
        usually = _rate(seconds, min(trait[at.AGE], 2.0))
        trait[at.USUAL_SCORE] += usually * (scores[row] - trait[at.USUAL_SCORE])
        trait[at.PEAK_SCORE] = max(trait[at.PEAK_SCORE] * (1 - _rate(seconds, 20.0)), scores[row])
        duplication = around[row, at.DUPLICATION] - trait[at.RECENT_DUPLICATION]
        trait[at.RECENT_DUPLICATION] += _rate(seconds, min(trait[at.AGE], 1.0)) * duplication
        trait[at.RECENTLY_HIDDEN] += recently * (hidden - trait[at.RECENTLY_HIDDEN])
        trait[at.STALENESS] *= 1 - clarity**2
        trait[at.DOUBT] = doubts[track]
        faded = trait[at.RECENT_DOUBT] * (1 - _rate(seconds, 1.0))
        trait[at.RECENT_DOUBT] = faded + (1 - faded) * doubts[track]


@kernel
def _coast(trait: Floats, seconds: float) -> None:
    """A lost track keeps its size, and glides to a halt along its longer-term course."""
    for axis in range(2):
        trait[at.DRIFT + axis] *= 1 - _rate(seconds, COAST_SECONDS)
        trait[at.VELOCITY + axis] = trait[at.VELOCITY + axis + 2] = trait[at.DRIFT + axis]


@kernel
def _follow(references: Floats, trait: Floats, box: Floats, frames: int, seconds: float) -> None:
    """Correct the velocities by a box that comes `frames` after the last, and move to it."""
    age = trait[at.AGE] - seconds  # young tracks take a plain mean of what little they have seen
    fast, slow = _rate(seconds, min(VELOCITY_SECONDS, age)), _rate(seconds, min(DRIFT_SECONDS, age))
    for axis in range(2):
        size = box[axis + 2] - box[axis]
        low, high = trait[at.VELOCITY + axis], trait[at.VELOCITY + axis + 2]
        centre_step = 0.0
        for edge, sign in ((axis, -1), (axis + 2, 1)):
            error = (box[edge] - references[at.CARRIED, edge]) / frames
            step = (low + high) / 2 + sign * (high - low) / 4 + error
            centre_step += step / 2
            trait[at.VELOCITY + edge] += fast * (step - trait[at.VELOCITY + edge])
            surprise = min(abs(error) / size, 1.0) - trait[at.SURPRISE + edge]
            trait[at.SURPRISE + edge] += _rate(seconds, 0.3) * surprise
            references[at.LAST, edge] = references[at.CARRIED, edge] = box[edge]
        trait[at.DRIFT + axis] += slow * (centre_step - trait[at.DRIFT + axis])


@kernel
def _loosen(state: Floats, seconds: float, agility: float, fading: float) -> None:
    """A filter's uncertainty grows by a frame, and its velocity fades."""
    place, both, speed = at.PLACE_VARIANCE, at.COVARIANCE, at.VELOCITY_VARIANCE
    kept = 1 - _rate(seconds, fading)
    state[place] += 2 * state[both] + state[speed]
    state[both] = kept * (state[both] + state[speed])
    state[speed] = kept**2 * state[speed] + agility * seconds**3
    state[at.FILTER_VELOCITY] *= kept
    state[at.FILTER_VELOCITY + 1] *= kept


@kernel
def _correct(estimate: Floats, state: Floats, box: Floats, clarity: float) -> None:
    """Move a filter's box and velocity towards a detection, the less the more it is hidden."""
    place, both, speed = at.PLACE_VARIANCE, at.COVARIANCE, at.VELOCITY_VARIANCE
    spread = state[place] + 1 / clarity**2
    gain, velocity_gain = state[place] / spread, state[both] / spread
    state[speed] -= velocity_gain * state[both]
    state[place], state[both] = (1 - gain) * state[place], (1 - gain) * state[both]
    for edge in range(4):
        error = box[edge] - estimate[edge]
        estimate[edge] += gain * error
        state[at.FILTER_VELOCITY + edge % 2] += velocity_gain * error / 2


@kernel
def _average(
    references: Floats, trait: Floats, box: Floats, clarity: float, frames: int, scene: Floats
) -> None:
    seconds = scene[at.FRAME_SECONDS]
    for index, span in enumerate(at.MEAN_SECONDS):
        rate = _rate(seconds * min(frames, 4), min(span, trait[at.AGE]))
        if index:
            weight, stature = at.SETTLED_WEIGHT + index - 1, at.SETTLED_STATURE + index - 1
            trait[weight] = min(trait[weight] + clarity * seconds, span)
            rate = _rate(clarity * seconds, trait[weight])
            trait[stature] += rate * (scene[at.STATURE] - trait[stature])
        for edge in range(4):
            mean = references[at.RECENT + index, edge]
            references[at.RECENT + index, edge] = mean + rate * (box[edge] - mean)
