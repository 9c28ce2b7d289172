# @package _global_
# An LSTM. The paper gives it no size, so size=paper is about that of SpikingMOT.
predictor:
  _target_: spikingmot.predictors.lstm.LSTM
  width: ${sizes.${size.name}.width}
  depth: ${sizes.${size.name}.depth}
  history: 10
sizes:
  small: {width: 64, depth: 1}
  paper: {width: 544, depth: 2}
