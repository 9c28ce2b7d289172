# What every search shares. Run one with: python src/run.py -cd sweeps -cn kalman_noise
defaults:
  - config
  - override logger: none
  - override hydra/sweeper: optuna
  - _self_

split: tune
search: true

hydra:
  mode: MULTIRUN
  sweep:
    subdir: ${now:%Y%m%d-%H%M%S}-${hydra.job.num}  # a resumed search counts from 0 again
  callbacks:
    resume:
      _target_: spikingmot.experiment.search.ResumeStudy
  sweeper:
    direction: maximize
    storage: sqlite:///${hydra.sweep.dir}/study.db
    study_name: search
    n_trials: 40
    n_jobs: 1
    sampler:
      seed: 0
      n_startup_trials: 8
