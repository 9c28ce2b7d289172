# @package _global_
# The shipped `mot17`: `default`, trained further on mostly this dataset. Its seven half sequences
# are too few to stand alone, and its detector is too good on them to be the only one imitated.
defaults:
  - override /dataset: mot17
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    start_from: default
    steps: 2000
    learning_rate: 0.002
    scenes: {mot17: 3, crowd: 1.5, dancetrack: 0.2}
    detectors:
      mot17: {dataset: mot17, severity: [1.0, 2.5]}
      weak: {dataset: mot17, source: yolov10, severity: [0.3, 0.8]}
      dancetrack: {dataset: dancetrack, severity: [1.0, 2.0]}
