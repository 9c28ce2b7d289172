# SORT's Kalman filter, on centre, area and aspect.
defaults: [kalman, _self_]
form: xysr
