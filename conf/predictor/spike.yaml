# @package _global_
# Table 3b: the spiking encoder with a single motion basis.
defaults: [spikingmot, _self_]
predictor:
  bases: 1
