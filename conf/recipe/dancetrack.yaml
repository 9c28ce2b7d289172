# @package _global_
# The shipped `dancetrack`: `default`, trained further on this dataset and its simulated detector.
defaults:
  - override /dataset: dancetrack
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    start_from: default
    steps: 6000
    learning_rate: 0.005
