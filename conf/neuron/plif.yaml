defaults: [lif, _self_]
_target_: spikingmot.spiking.neurons.PLIF
