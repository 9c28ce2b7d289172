# @package _global_
# Table 3b: spikes and motion bases, without calibration.
defaults: [spikingmot, _self_]
predictor:
  calibration: false
