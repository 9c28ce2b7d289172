# ByteTrack's published thresholds. Pair it with predictor=kalman_corners.
_target_: spikingmot.tracking.classical.bytetrack
high_score: 0.6
low_score: 0.1
gate: 0.1
low_gate: 0.5
tentative_gate: 0.3
fuse_score: true
birth_score: 0.7
confirm_hits: 2
max_lost_seconds: 1.0
