# Arguments of wandb.init. An offline run stays in the job's folder until you call `wandb sync`.
mode: offline
project: spikingmot
entity: null
group: null
