# BoT-SORT without appearance. Pair it with predictor=kalman_botsort.
defaults: [bytetrack, _self_]
gate: 0.2
