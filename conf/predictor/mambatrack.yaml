# @package _global_
# MambaTrack's predictor. Its tracklet patching is association=patching.
predictor:
  _target_: spikingmot.predictors.mambatrack.MambaTrack
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  state_size: ${sizes.${size.name}.state_size}
  history: 10
  activation_rate: 1.0  # Figure 1 lowers it
sizes:
  small: {width: 16, depth: 1, state_size: 4}
  paper: {width: 512, depth: 3, state_size: 16}
