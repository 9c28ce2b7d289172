# @package _global_
# A DanceTrack network from nothing in under a minute: what the ablations vary.
defaults:
  - override /dataset: dancetrack
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    steps: 1500
