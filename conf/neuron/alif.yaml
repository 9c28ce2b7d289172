defaults: [lif, _self_]
_target_: spikingmot.spiking.neurons.ALIF
adaptation: 1.6
decay: 0.9
