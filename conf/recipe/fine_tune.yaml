# @package _global_
# `default`, trained further on your own labelled clips: add dataset.root=FOLDER.
defaults:
  - override /dataset: folder
  - override /predictor: kalman_agile
  - override /association: spiking

association:
  train:
    start_from: default
    steps: 1000
    learning_rate: 0.001
