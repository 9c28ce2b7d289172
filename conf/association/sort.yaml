# SORT. Pair it with predictor=kalman_corners.
_target_: spikingmot.tracking.classical.sort
gate: 0.3
birth_score: 0.25
confirm_hits: 3
max_lost_seconds: 1.0
