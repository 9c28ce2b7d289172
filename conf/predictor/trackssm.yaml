# @package _global_
# TrackSSM's predictor.
predictor:
  _target_: spikingmot.predictors.trackssm.TrackSSM
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  stages: ${sizes.${size.name}.stages}
  state_size: ${sizes.${size.name}.state_size}
  history: 5
sizes:
  small: {width: 32, depth: 1, stages: 2, state_size: 4}
  paper: {width: 256, depth: 6, stages: 6, state_size: 16}
