# OC-SORT. Pair it with predictor=kalman_ocsort.
_target_: spikingmot.tracking.classical.ocsort
high_score: 0.6
gate: 0.3
direction_weight: 0.2
confirm_hits: 3
max_lost_seconds: 1.0
