# SORT's thresholds.
defaults:
  - search
  - override predictor: kalman_corners
  - override association: sort
  - _self_

hydra:
  sweeper:
    params:
      association.gate: interval(0.01, 0.4)
      association.birth_score: interval(0.2, 0.95)
      association.confirm_hits: int(interval(1, 4))
      association.max_lost_seconds: tag(log, interval(0.5, 6))
