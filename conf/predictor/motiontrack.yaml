# @package _global_
# MotionTrack's predictor.
predictor:
  _target_: spikingmot.predictors.motiontrack.MotionTrack
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  heads: ${sizes.${size.name}.heads}
  history: 10
sizes:
  small: {width: 32, depth: 1, heads: 2}
  paper: {width: 512, depth: 6, heads: 8}
