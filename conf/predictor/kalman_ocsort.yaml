# SORT's Kalman filter with OC-SORT's re-update through gaps.
defaults: [kalman_sort, _self_]
replay_gaps: true
