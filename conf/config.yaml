defaults:
  - dataset: synthetic
  - detector: files
  - neuron: lif
  - size: small
  - predictor: spikingmot
  - association: height
  - energy: sampled
  - logger: wandb
  - _self_

seed: 0
split: val  # or tune, check or train
camera_motion: false  # true uses the dataset's own warps; ecc and flow estimate them from images
weights: null  # an earlier job's folder: use its trained predictor, and do not train
tracks: null  # a folder of <sequence>.txt results: score those, and do not track
export: true  # write model/, which spikingmot.Tracker(model=<job folder>) loads
search: false  # a trial of a search, as in sweeps/: HOTA on the tune half and nothing else

offline:  # steps that look ahead, after tracking
  repair_ids: false
  fill_gaps: false

train:  # further keys, such as +train.devices=2, go to Lightning's Trainer
  datasets: null  # names, such as [dancetrack,sportsmot]; null is the job's own dataset
  steps: 500
  batch: 128
  learning_rate: null  # null chooses it by the network's width

hydra:
  job:
    name: spikingmot
  callbacks:
    comparison:
      _target_: spikingmot.experiment.command.PrintComparison
  job_logging:
    formatters:
      simple:
        format: "%(message)s"
  help:
    header: |
      Train a tracker, run it on a dataset, and score it.

        spikingmot-run dataset=dancetrack predictor=mambatrack
        spikingmot-run -m predictor=spikingmot,kalman seed=0,1,2
    footer: |
      --hydra-help lists Hydra's own flags and launchers.
