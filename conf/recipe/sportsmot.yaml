# @package _global_
# The shipped `sportsmot`: `default`, trained further on this dataset and its simulated detector.
defaults:
  - override /dataset: sportsmot
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    start_from: default
    steps: 2500
    learning_rate: 0.003
