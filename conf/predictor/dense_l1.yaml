# @package _global_
# Table 3a: the dense network with an L1 penalty.
defaults: [dense, _self_]
activation:
  _target_: spikingmot.spiking.sparse.L1
  rate: 0.19  # SpikingMOT's activation rate on SportsMOT's tune half
