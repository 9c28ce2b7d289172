# @package _global_
# SportMamba's predictor, without its appearance matching.
predictor:
  _target_: spikingmot.predictors.sportmamba.SportMamba
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  state_size: ${sizes.${size.name}.state_size}
  heads: ${sizes.${size.name}.heads}
  history: 10
sizes:
  small: {width: 16, depth: 1, state_size: 4, heads: 1}
  paper: {width: 512, depth: 4, state_size: 16, heads: 8}
