# @package _global_
# MambaMOT+'s predictor, without its offline merging of tracklets.
predictor:
  _target_: spikingmot.predictors.mambamot.MambaMOT
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  state_size: ${sizes.${size.name}.state_size}
  history: 10
sizes:
  small: {width: 32, depth: 1, state_size: 4}
  paper: {width: 512, depth: 4, state_size: 16}
