# BoT-SORT's Kalman filter with faster gains: the predictor of the shipped models.
defaults: [kalman_botsort, _self_]
velocity_noise: 3.0
