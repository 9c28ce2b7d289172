# Generated scenes with crossings, occlusion and camera motion. They need no download.
_target_: spikingmot.data.synthetic.Synthetic
seed: 0
train_scenes: 12
val_scenes: 6
objects: 12
length: 400
fps: 25
