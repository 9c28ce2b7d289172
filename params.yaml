# What `dvc repro` runs. docs/experiments.md explains each key.

jobs: 2  # at a time. No stage depends on it
seeds: [0, 1, 2]

train:  # one budget for every learned row
  datasets: [dancetrack, sportsmot, mot17]
  steps: 500
  batch: 128

cost:  # energy at size=paper
  options: dataset=dancetrack energy.sequences=3 energy.frames=40 energy.every=5
  spiking_steps: 100  # a dense network's count does not depend on its weights, so it is not trained

search:
  trials: 16
  tune:  # what each dataset's settings are searched on
    dancetrack: dataset=dancetrack
    sportsmot: dataset=sportsmot
    # The real detector was trained on MOT17's tune half, and is too good there.
    mot17: dataset=mot17 detector=simulated detector.severity=1.5

searches:
  kalman_noise: -cn kalman_noise association=iou
  sort: -cn sort
  bytetrack: -cn thresholds predictor=kalman_corners association=bytetrack
  ocsort: -cn ocsort
  botsort: -cn thresholds predictor=kalman_botsort association=botsort

# Sequences and detections, in sets. A name is <dataset> or <dataset>_<variant>.
# One that `needs` a path is skipped until that exists.
benchmarks:
  main:
    dancetrack: {title: DanceTrack, options: dataset=dancetrack}
    sportsmot: {title: SportsMOT, options: dataset=sportsmot}
    mot17: {title: MOT17 second halves, options: dataset=mot17}
    seadronessee:
      title: SeaDronesSee
      options: dataset=seadronessee dataset.root=supplied/seadronessee
      needs: supplied/seadronessee/detections/val.json
  detectors:
    mot17_yolov10: {title: "MOT17, YOLOv10", options: dataset=mot17 detector.source=yolov10}
    sportsmot_severity3:
      title: SportsMOT check half, simulated at severity 3
      options: dataset=sportsmot split=check detector=simulated detector.severity=3
    sportsmot_severity2:
      title: SportsMOT check half, simulated at severity 2
      options: dataset=sportsmot split=check detector=simulated detector.severity=2
    sportsmot_severity1:
      title: SportsMOT check half, simulated at severity 1
      options: dataset=sportsmot split=check detector=simulated detector.severity=1
  halves:
    sportsmot_check: {title: SportsMOT check half, options: dataset=sportsmot split=check}
  images:
    mot17_images:
      title: MOT17 second halves
      options: dataset=mot17 dataset.root=supplied/mot17
      needs: supplied/mot17/train
    seadronessee_images:
      title: SeaDronesSee
      options: dataset=seadronessee dataset.root=supplied/seadronessee
      needs: supplied/seadronessee/Compressed/val

# Each adds a variant of every main benchmark, with the boxes in supplied/<detector>/<dataset>/.
supplied_detectors: {spikeyolo_23m: SY23M, spikeyolo_69m: SY69M}

# The pair networks of SpikingMOT+, each a file of conf/recipe/, which holds its budget.
pair_options: association.train.precision=32-true  # bf16-mixed is faster with bfloat16 hardware
pairs:
  default: {recipe: default}
  without_dancetrack:
    recipe: default
    options: association.train.steps=2000 association.train.scenes.dancetrack=0
  without_sportsmot:
    recipe: default
    options: association.train.steps=2000 association.train.scenes.sportsmot=0
  without_mot17:
    recipe: default
    options: association.train.steps=2000 association.train.scenes.mot17=0
  brief: {recipe: brief}
  brief_dense: {recipe: brief, options: association=dense}
  brief_alone: {recipe: brief, options: association.network.rounds=0}
  brief_unrepaired: {recipe: brief, options: association.train.vote_seconds=0.02}
specialists: [dancetrack, sportsmot, mot17]  # each continues the same seed of `default`
shipped: [default, dancetrack, sportsmot, mot17]

# Rows, in groups that each have a stage. `train` holds the options of a row's own model.
# `benchmarks` names benchmarks or sets of them.
rows:
  spikingmot:
    spikingmot:
      train: predictor=spikingmot
      benchmarks: [main, detectors, supplied]
      cost: true
    spikingmot_height: {model: spikingmot, options: association=height, benchmarks: [main]}
  mambatrack:
    mambatrack:
      train: predictor=mambatrack
      benchmarks: [main, detectors, halves, supplied]
      cost: true
    mambatrack_patching: {model: mambatrack, options: association=patching, benchmarks: [main]}
  timesteps:
    spikingmot_4x1:
      train: predictor=spikingmot neuron.timesteps=4
      benchmarks: [main, supplied]
      cost: true
    spikingmot_1x4:
      train: predictor=spikingmot neuron.levels=4
      benchmarks: [main]
      cost: true
  motiontrack:
    motiontrack: {train: predictor=motiontrack, benchmarks: [main], cost: true}
  sportmamba:
    sportmamba: {train: predictor=sportmamba, benchmarks: [main], cost: true}
  diffmot:
    diffmot: {train: predictor=diffmot, benchmarks: [main], cost: true}
  mambamot_plus:
    mambamot_plus: {train: predictor=mambamot_plus, benchmarks: [main], cost: true}
  trackssm:
    trackssm: {train: predictor=trackssm, benchmarks: [main], cost: true}
  lstm:
    lstm: {train: predictor=lstm, benchmarks: [main], cost: true}
  ablations:
    dense: {train: predictor=dense, benchmarks: [sportsmot]}
    dense_dropout: {train: predictor=dense_dropout, benchmarks: [sportsmot]}
    dense_l1: {train: predictor=dense_l1, benchmarks: [sportsmot]}
    dense_topk: {train: predictor=dense_topk, benchmarks: [sportsmot]}
    spike: {train: predictor=spike, benchmarks: [sportsmot]}
    spike_decomposition: {train: predictor=spike_decomposition, benchmarks: [sportsmot]}
    bases_4: {train: predictor=spikingmot predictor.bases=4, benchmarks: [sportsmot]}
    bases_16: {train: predictor=spikingmot predictor.bases=16, benchmarks: [sportsmot]}
    bases_32: {train: predictor=spikingmot predictor.bases=32, benchmarks: [sportsmot]}
    neuron_if: {train: predictor=spikingmot neuron=if, benchmarks: [sportsmot]}
    neuron_plif: {train: predictor=spikingmot neuron=plif, benchmarks: [sportsmot]}
    neuron_alif: {train: predictor=spikingmot neuron=alif, benchmarks: [sportsmot]}
  suppression:
    mambatrack_75: {train: predictor=mambatrack predictor.activation_rate=0.75, benchmarks: [halves]}
    mambatrack_50: {train: predictor=mambatrack predictor.activation_rate=0.5, benchmarks: [halves]}
    mambatrack_25: {train: predictor=mambatrack predictor.activation_rate=0.25, benchmarks: [halves]}
  filters:
    none: {options: predictor=none, benchmarks: [main]}
    kalman: {options: predictor=kalman, benchmarks: [main, detectors, supplied]}
    kalman_height: {options: predictor=kalman association=height, benchmarks: [main]}
  classical:
    sort: {options: predictor=kalman_corners association=sort, benchmarks: [main]}
    bytetrack: {options: predictor=kalman_corners association=bytetrack, benchmarks: [main]}
    ocsort: {options: predictor=kalman_ocsort association=ocsort, benchmarks: [main]}
    botsort: {options: predictor=kalman_botsort association=botsort, benchmarks: [main]}
    botsort_camera:
      options: predictor=kalman_botsort association=botsort camera_motion=true
      benchmarks: [mot17]
  searched:  # `search` names the search whose best settings follow the options
    kalman_searched:
      options: predictor=kalman
      search: kalman_noise
      benchmarks: [main, detectors]
    sort_searched:
      options: predictor=kalman_corners association=sort
      search: sort
      benchmarks: [main]
    bytetrack_searched:
      options: predictor=kalman_corners association=bytetrack
      search: bytetrack
      benchmarks: [main]
    ocsort_searched:
      options: predictor=kalman_ocsort association=ocsort
      search: ocsort
      benchmarks: [main]
    botsort_searched:
      options: predictor=kalman_botsort association=botsort
      search: botsort
      benchmarks: [main]
  plus:
    plus:
      options: >-
        +recipe={dataset}
        association.weights=results/pairs/{dataset}/seed{seed}
      benchmarks: [dancetrack, sportsmot, mot17]
    plus_default:
      options: >-
        +recipe=default
        association.weights=results/pairs/default/seed{seed}
      benchmarks: [dancetrack, sportsmot, mot17, mot17_yolov10]
    plus_camera:
      options: >-
        +recipe={dataset} camera_motion=true
        association.weights=results/pairs/{dataset}/seed{seed}
      benchmarks: [mot17]
    plus_filled:
      options: >-
        +recipe={dataset} offline.fill_gaps=true
        association.weights=results/pairs/{dataset}/seed{seed}
      benchmarks: [mot17]
    plus_repaired:
      options: >-
        +recipe={dataset} offline.repair_ids=true
        association.weights=results/pairs/{dataset}/seed{seed}
      benchmarks: [sportsmot]
  plus_trials:
    plus_held_out:
      options: >-
        +recipe=default
        association.weights=results/pairs/without_{dataset}/seed{seed}
      benchmarks: [dancetrack, sportsmot, mot17, mot17_yolov10]
    brief:
      options: >-
        +recipe=brief
        association.weights=results/pairs/brief/seed{seed}
      benchmarks: [dancetrack]
    brief_dense:
      options: >-
        +recipe=brief association=dense
        association.weights=results/pairs/brief_dense/seed{seed}
      benchmarks: [dancetrack]
    brief_alone:
      options: >-
        +recipe=brief association.network.rounds=0
        association.weights=results/pairs/brief_alone/seed{seed}
      benchmarks: [dancetrack]
    brief_unrepaired:
      options: >-
        +recipe=brief
        association.weights=results/pairs/brief_unrepaired/seed{seed}
      benchmarks: [dancetrack]
  weak_detector:
    sort:
      options: predictor=kalman_corners association=sort
      benchmarks: [mot17_yolov10]
    bytetrack:
      options: predictor=kalman_corners association=bytetrack
      benchmarks: [mot17_yolov10]
    ocsort:
      options: predictor=kalman_ocsort association=ocsort
      benchmarks: [mot17_yolov10]
    botsort:
      options: predictor=kalman_botsort association=botsort
      benchmarks: [mot17_yolov10]
  deepsort:
    deepsort: {options: predictor=kalman association=deepsort, benchmarks: [images]}
    deepsort_ecc:
      options: predictor=kalman association=deepsort camera_motion=ecc
      benchmarks: [images]
  imported:  # result files from supplied/tracks/<row>/<dataset>/
    smtrack_sy23m: &imported {imported: true, benchmarks: [main]}
    smtrack_sy69m: *imported
    fairmot: *imported
    fairmot_r34: *imported
    qdtrack: *imported
    gtr: *imported
    transtrack: *imported
    tracktor: *imported
    tracktor_plus: *imported
