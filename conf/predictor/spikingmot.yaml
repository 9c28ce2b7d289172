# @package _global_
# The paper's method.
predictor:
  _target_: spikingmot.predictors.spikingmot.SpikingMOT
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  basis_width: ${sizes.${size.name}.basis_width}
  calibration_width: ${sizes.${size.name}.calibration_width}
  neuron: ${neuron}
  history: 5  # H
  bases: 8  # K
  calibration: true
  prior_weight: 0.5
  next_weight: 1.0  # α
  spike_weight: 1.0e-3  # β
  diversity_weight: 1.0e-2  # μ
sizes:
  small: {width: 128, depth: 2, basis_width: 16, calibration_width: 32}
  paper: {width: 1024, depth: 4, basis_width: 64, calibration_width: 128}
