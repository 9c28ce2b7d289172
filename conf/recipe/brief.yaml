# @package _global_
# A DanceTrack network from nothing in under a minute: what the ablations vary.
defaults:
  - override /dataset: dancetrack
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  min_logit: -2.0  # the cast is fixed, so a doubtful match is more often right than a new track
  train:
    steps: 1500
