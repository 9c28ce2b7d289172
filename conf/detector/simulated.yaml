# Errors learned from a real detector on the tune half, applied to the ground truth.
_target_: spikingmot.detectors.simulator.SimulatedDetector
real:
  _target_: spikingmot.detectors.files.DetectionFiles
  source: null
severity: 1.0  # 1 imitates the real detector; more is worse
seed: 0  # not the job's seed, so that all rows of a comparison get the same boxes
