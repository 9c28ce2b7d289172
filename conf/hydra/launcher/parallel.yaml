# A multirun's jobs, two at a time on this machine.
defaults: [joblib, _self_]
n_jobs: 2
