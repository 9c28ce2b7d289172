# The Kalman filter's state, and its noise as factors on the published values.
defaults:
  - search
  - override predictor: kalman
  - _self_

hydra:
  sweeper:
    params:
      predictor.form: choice(xyah, xywh)
      predictor.position_noise: tag(log, interval(0.1, 30))
      predictor.velocity_noise: tag(log, interval(0.1, 30))
