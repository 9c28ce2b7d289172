# SpikingMOT+: a spike-driven network scores each plausible pair. See docs/association.md.
network:
  _target_: spikingmot.tracking.pairs.network.PairNetwork
  width: 64
  rounds: 2
  levels: 4  # spikes that a neuron can emit in a frame

# The thresholds are from a small grid on the `tune` halves.
min_logit: -2.0  # what a pair must beat
wariness: 6.0  # and how much more, if its box is surely false
birth_score: 0.15  # these three apply to the network's probability that a box is a real object
confirm_score: 0.5
report_score: 0.4
confirm_hits: 1
max_lost_seconds: 5.0

weights: ${weights}  # a shipped model or a job's folder: use its network, and do not train

train:  # further keys, such as +association.train.devices=2, go to Lightning's Trainer
  start_from: null  # a shipped model or a job's folder, to fine-tune
  steps: 3000
  learning_rate: 0.008
  vote_seconds: 1.0  # how long after a swap the network is still taught to undo it
  precision: 32-true  # bf16-mixed is faster where the processor has it
  augmentation: mild  # or wide, for unfamiliar footage
  scenes: {}  # dataset: share of the training boxes. Empty is the job's own dataset
  detectors: {}  # name: {dataset, source, severity}, to simulate. Empty is the job's own detector
