"""Brings any detector's scores onto the scale that the thresholds assume, without looking ahead."""

import numpy as np

from spikingmot.arrays import Floats, Ints, kernel

NO_SCORE = -1.0
CONFIDENT = 0.85  # a well-calibrated detector soon scores a box this high
FAINTEST_PEAK = 0.25  # a best score below this is taken for clutter, not for a timid detector
SETTLED_PEAK = 0.5  # a peak from here to 1 shows that scores run from 0 to 1


@kernel
def rescale(scores: Floats, streams: Ints, peaks: Floats) -> Floats:
    """Scores from 0 to 1, given each stream's highest score so far, which is updated in place.

    Scores stay as they are once a stream's peak is between `CONFIDENT` and 1. A lower peak is
    stretched to `CONFIDENT`, and a higher one, as with percentages, is shrunk to 1. In a stream
    that has had no positive score, boxes marked -1 or 0 count as certain. NaN counts as 0.
    """
    ceilings = np.full(len(scores), np.inf)
    for row in range(len(scores)):
        if SETTLED_PEAK <= peaks[streams[row]] <= 1:
            ceilings[row] = 1 + 1e-9  # the scale is known, so anything higher is a stray value
    for row in range(len(scores)):
        if peaks[streams[row]] < scores[row] < ceilings[row]:
            peaks[streams[row]] = scores[row]
    rescaled = np.zeros(len(scores))
    for row in range(len(scores)):
        score, peak = scores[row], peaks[streams[row]]
        if score == NO_SCORE or (score == 0 and peak == 0):
            rescaled[row] = 1.0
        elif score > 0:
            unit = peak if peak > 1 else min(max(peak, FAINTEST_PEAK) / CONFIDENT, 1.0)
            rescaled[row] = min(score / unit, 1.0)
    return rescaled
