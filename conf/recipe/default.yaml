# @package _global_
# The shipped `default`: every training split and every simulated detector, widely randomised.
# A scene's share of 0 leaves its dataset out, and the detectors that were fitted on it too.
defaults:
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    steps: 10000
    augmentation: wide
    scenes: {dancetrack: 1.6, sportsmot: 0.8, mot17: 0.8, crowd: 0.8, traffic: 0.6, synthetic: 0.1}
    detectors:
      dancetrack: {dataset: dancetrack, severity: [0.6, 1.5]}
      sportsmot: {dataset: sportsmot, severity: [0.7, 1.6]}
      mot17: {dataset: mot17, severity: [1.0, 2.5]}  # too good on the halves it was fitted on
      weak: {dataset: mot17, source: yolov10, severity: [0.4, 1.2]}
      near_perfect: {dataset: synthetic, severity: [0.0, 0.8]}
