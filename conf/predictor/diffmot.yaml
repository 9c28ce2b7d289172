# @package _global_
# DiffMOT's predictor, without its appearance matching.
predictor:
  _target_: spikingmot.predictors.diffmot.DiffMOT
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  denoiser_depth: ${sizes.${size.name}.denoiser_depth}
  heads: ${sizes.${size.name}.heads}
  history: 5
sizes:
  small: {width: 32, depth: 1, denoiser_depth: 1, heads: 2}
  paper: {width: 256, depth: 6, denoiser_depth: 3, heads: 8}
