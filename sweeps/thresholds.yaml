# The thresholds of association=iou, bytetrack or botsort, with any predictor.
defaults:
  - search
  - override predictor: kalman
  - _self_

hydra:
  sweeper:
    params:
      association.gate: interval(0.01, 0.4)
      association.high_score: interval(0.3, 0.8)
      association.birth_score: interval(0.6, 0.95)
      association.fuse_score: choice(true, false)
      association.max_lost_seconds: tag(log, interval(0.5, 6))
