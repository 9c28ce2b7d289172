# Generated streets, seen from a car, a pole or a drone. They need no download.
_target_: spikingmot.data.traffic.Traffic
seed: 0
train_scenes: 120
val_scenes: 24
objects: 6
length: 800
fps: 20
