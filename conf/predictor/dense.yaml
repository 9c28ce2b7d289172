# @package _global_
# Tables 3a and 3b: no spikes, no decomposition and no calibration.
defaults: [spike, _self_]
predictor:
  neuron: ${activation}
activation:
  _target_: spikingmot.spiking.sparse.ReLU
