# Keys that tests/pipeline puts in place of those of params.yaml: every stage and row, on tiny
# generated scenes. The figures that result mean nothing.
jobs: 1
seeds: [0]
train: {datasets: [synthetic], steps: 1}
cost:
  options: size=small dataset.val_scenes=2 dataset.length=10 energy.every=10
  spiking_steps: 1
search:
  trials: 1
  tune: {dancetrack: dataset.val_scenes=2 dataset.length=10}
benchmarks:
  main:
    dancetrack:
      title: Synthetic A
      options: dataset=synthetic dataset.val_scenes=2 dataset.length=60 energy.every=60
    sportsmot: &tiny
      title: Synthetic B
      options: dataset=synthetic dataset.val_scenes=2 dataset.length=10
    mot17: &absent {title: Absent, options: "", needs: supplied/absent}
    seadronessee:
      title: Generated files
      options: dataset=seadronessee dataset.root=supplied/seadronessee
      needs: supplied/seadronessee/detections/val.json
  detectors:
    sportsmot_severity1: {<<: *tiny, title: Synthetic C}
  halves:
    sportsmot_check: {<<: *tiny, title: Synthetic D}
  images:
    mot17_images: *absent
    seadronessee_images: *absent
pair_options: >-
  dataset=synthetic dataset.length=20 association.train.steps=1
  association.train.scenes=null association.train.detectors=null
shipped: [dancetrack]
