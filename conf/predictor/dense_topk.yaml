# @package _global_
# Table 3a: the dense network with top-k pruning.
defaults: [dense, _self_]
activation:
  _target_: spikingmot.spiking.sparse.TopK
  rate: 0.19  # SpikingMOT's activation rate on SportsMOT's tune half
