# The thresholds of association=spiking. Add association.weights=MODEL, or each trial trains anew.
defaults:
  - search
  - override predictor: kalman_agile
  - override association: spiking
  - _self_

hydra:
  sweeper:
    params:
      association.min_logit: interval(-3, 1)
      association.wariness: interval(0, 10)
      association.birth_score: interval(0.1, 0.5)
      association.confirm_score: interval(0.4, 0.75)
      association.report_score: interval(0.3, 0.55)
      association.max_lost_seconds: tag(log, interval(1, 8))
