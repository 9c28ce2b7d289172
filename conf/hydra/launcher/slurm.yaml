# One Slurm job for each job of a multirun. One that runs out of time is queued again and resumes.
defaults: [submitit_slurm, _self_]
partition: null
cpus_per_task: 2
mem_gb: 8
timeout_min: 120
max_num_timeout: 10
