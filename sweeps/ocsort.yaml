# OC-SORT's thresholds.
defaults:
  - search
  - override predictor: kalman_ocsort
  - override association: ocsort
  - _self_

hydra:
  sweeper:
    params:
      association.gate: interval(0.01, 0.4)
      association.high_score: interval(0.3, 0.8)
      association.direction_weight: interval(0, 0.4)
      association.confirm_hits: int(interval(1, 4))
      association.max_lost_seconds: tag(log, interval(0.5, 6))
