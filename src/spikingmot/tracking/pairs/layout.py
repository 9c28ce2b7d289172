"""The columns of the arrays that learned association keeps. Times are in seconds."""

# `memory["boxes"]` is (tracks, REFERENCES, 4): the boxes that a detection is compared with.
LAST = 0  # the last detection, where it was
PREDICTED = 1  # the motion predictor's box
CARRIED = 2  # the last detection, moved on by the scene's motion and the track's own
STEADY = 3  # a Kalman filter that moves with the scene, and distrusts occluded boxes
CRUISING = 4  # the same, but slow to change course
RECENT = 5  # running means, moved with the scene; the slower two learn little from occluded boxes
SETTLED = 6
USUAL = 7
REFERENCES = 8
MEAN_SECONDS = (0.25, 1.0, 5.0)  # of RECENT, SETTLED and USUAL

# `memory["traits"]` is (tracks, TRAITS). Lengths are in box sides unless marked.
VELOCITY = 0  # four edges, in pixels a frame, less the scene's motion
DRIFT = 4  # the same, for the centre, averaged for longer
SURPRISE = 6  # four edges: how far detections have been from CARRIED
SCORE, RECENT_SCORE, USUAL_SCORE = 10, 11, 12
HIDDEN, HIDING, RECENTLY_HIDDEN = 13, 14, 15  # shares of the box behind, and in front of, others
STALENESS = 16  # how long since the box was seen in the clear
DOUBT, RECENT_DOUBT = 17, 18  # how close a rival came to the last match, and to recent ones
AGE = 19  # time matched
ATTENDANCE = 20  # the share of recent frames with a match
SETTLED_STATURE, USUAL_STATURE = 21, 22  # the scene's STATURE, averaged as those boxes are
SETTLED_WEIGHT, USUAL_WEIGHT = 23, 24  # how much those means have seen
PEAK_SCORE, RECENT_DUPLICATION = 25, 26
WEAVING = 27  # how far detections have been from CRUISING
STEADY_FILTER, CRUISING_FILTER = 28, 33  # where each filter's columns begin
TRAITS = 38
# A filter's columns: the centre's velocity in pixels a frame; then the centre's variance, their
# covariance and the velocity's variance, in clear errors.
FILTER_VELOCITY, PLACE_VARIANCE, COVARIANCE, VELOCITY_VARIANCE = 0, 2, 3, 4

# `scene["state"]` is (streams, SCENE_COLUMNS).
FRAME_SECONDS = 0
ELAPSED = 1  # time with detections
EXTENT = 2  # four edges of the area in which boxes have been seen
SHIFT = 6  # x and y, in pixels: how the boxes moved together in this frame
STATURE = 8  # the log of how much their heights have grown together
MEAN_SCORE, SCORE_SPREAD = 9, 10
UNREST = 11  # how far boxes usually land from their predictions
CHURN = 12  # the usual share of detections that no established track explains
COUNT, USUAL_COUNT = 13, 14  # the sum of the frame's scores, and its running mean
SCENE_COLUMNS = 15

# Columns of the array that describes each detection's place among the others.
BEHIND, IN_FRONT, OCCLUDER_SIDE, DUPLICATION, NEIGHBOURS, ENCLOSED, OUTSCORED = range(7)
SURROUNDINGS = 7
