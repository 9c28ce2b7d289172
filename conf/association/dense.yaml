# The dense twin of association=spiking: the same network with real activations.
defaults: [spiking, _self_]
network:
  levels: null
