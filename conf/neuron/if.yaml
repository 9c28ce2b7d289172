_target_: spikingmot.spiking.neurons.IF
threshold: 0.4
timesteps: 1  # T
levels: 1  # D
