# DeepSORT, which needs the dataset's images. Pair it with predictor=kalman.
_target_: spikingmot.tracking.deepsort.deepsort
min_score: 0.3
max_distance: 0.2
max_mahalanobis: 9.4877
gallery_size: 100
gate: 0.3
confirm_hits: 3
max_lost_seconds: 1.0
