_target_: spikingmot.spiking.neurons.LIF
leak: 0.5  # λ, the share of the membrane that each step keeps
threshold: 0.4  # ϑ. The gate's inputs sum to 1, so a threshold of 1 would almost never fire
timesteps: 1  # T
levels: 1  # D
