# BoT-SORT's Kalman filter, on centre, width and height.
defaults: [kalman, _self_]
form: xywh
