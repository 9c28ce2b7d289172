# @package _global_
# The shipped `sportsmot`: `default`, trained further on this dataset and its simulated detector.
defaults:
  - override /dataset: sportsmot
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  min_logit: -2.0  # the cast is fixed, so a doubtful match is more often right than a new track
  train:
    start_from: default
    steps: 2500
    learning_rate: 0.003
