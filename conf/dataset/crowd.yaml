# Generated pedestrians, seen from a tripod, a walker's hand or a pole. They need no download.
_target_: spikingmot.data.crowd.Crowd
seed: 0
train_scenes: 60
val_scenes: 12
objects: 14
length: 1000
fps: 25
