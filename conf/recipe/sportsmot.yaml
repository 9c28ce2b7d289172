# @package _global_
# The shipped `sportsmot`: `default`, trained further on mostly this dataset. Its public boxes have
# no scores, so a detector with scores stays in the mix: without one, a score of 0.9 looks false.
defaults:
  - override /dataset: sportsmot
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    start_from: default
    steps: 5000
    learning_rate: 0.003
    scenes: {sportsmot: 1, dancetrack: 0.05}
    detectors:
      sportsmot: {dataset: sportsmot, severity: [0.8, 1.3]}
      dancetrack: {dataset: dancetrack, severity: [0.5, 1.0]}
