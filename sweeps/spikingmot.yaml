# SpikingMOT's own settings. Each trial trains a network.
defaults:
  - search
  - _self_

hydra:
  sweeper:
    params:
      neuron.leak: interval(0.1, 0.9)
      neuron.threshold: interval(0.1, 0.8)
      predictor.bases: choice(4, 8, 16)
      predictor.prior_weight: interval(0, 1)
      predictor.spike_weight: tag(log, interval(1e-4, 1e-1))
