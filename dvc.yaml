# From the downloads to the report. docs/experiments.md describes the stages.
# Every output is small and kept in git. Weights and finished jobs wait in artifacts/.

stages:
  data:
    cmd: python data_pipelines/data.py
    params: [train.datasets, search.tune, benchmarks, supplied_detectors]
    deps:
      - data_pipelines/data.py
      - supplied
      - conf/dataset
      - conf/detector
      - src/spikingmot/data/manifest.txt
      - src/spikingmot/data/benchmark.py
      - src/spikingmot/data/dancetrack.py
      - src/spikingmot/data/dataset.py
      - src/spikingmot/data/download.py
      - src/spikingmot/data/layout.py
      - src/spikingmot/data/mot17.py
      - src/spikingmot/data/mot_format.py
      - src/spikingmot/data/seadronessee.py
      - src/spikingmot/data/sequence.py
      - src/spikingmot/data/sportsmot.py
      - src/spikingmot/data/text_rows.py
      - src/spikingmot/detectors
    outs:
      - results/data/train.json: {cache: false}
      - results/data/tune.json: {cache: false}
      - results/data/benchmarks.json: {cache: false}
      - results/data/imported.json: {cache: false}

  # A recipe lists the checksums of the code that many stages share. They depend on that list.
  training_recipe:
    cmd: python data_pipelines/recipe.py training
    deps:
      - data_pipelines/stage.py
      - data_pipelines/train.py
      - conf/config.yaml
      - src/spikingmot/boxes.py
      - src/spikingmot/data/track_order.py
      - src/spikingmot/predictors/learned.py
      - src/spikingmot/predictors/network.py
      - src/spikingmot/training/fit.py
      - src/spikingmot/training/motion.py
      - src/spikingmot/training/motion_data.py
      - src/spikingmot/experiment/datasets.py
      - src/spikingmot/experiment/predictor.py
    outs:
      - results/recipes/training.json: {cache: false}

  tracking_recipe:
    cmd: python data_pipelines/recipe.py tracking
    deps:
      - data_pipelines/stage.py
      - data_pipelines/track.py
      - conf/config.yaml
      - src/spikingmot/boxes.py
      - src/spikingmot/tracking/assignment.py
      - src/spikingmot/tracking/association.py
      - src/spikingmot/tracking/batch.py
      - src/spikingmot/tracking/cascade.py
      - src/spikingmot/tracking/classical.py
      - src/spikingmot/tracking/life_cycle.py
      - src/spikingmot/tracking/loop.py
      - src/spikingmot/tracking/scores.py
      - src/spikingmot/tracking/tracks.py
      - src/spikingmot/predictors/torch_runtime.py
      - src/spikingmot/evaluation/energy.py
      - src/spikingmot/evaluation/prediction.py
      - src/spikingmot/evaluation/scoring.py
      - src/spikingmot/experiment/cost.py
      - src/spikingmot/experiment/inputs.py
      - src/spikingmot/experiment/job.py
      - conf/association/bytetrack.yaml
      - conf/association/height.yaml
      - conf/association/iou.yaml
      - conf/association/patching.yaml
      - conf/energy/sampled.yaml
    outs:
      - results/recipes/tracking.json: {cache: false}

  filter_recipe:
    cmd: python data_pipelines/recipe.py filters
    deps:
      - src/spikingmot/predictors/kalman.py
      - src/spikingmot/predictors/still.py
      - src/spikingmot/tracking/observation_centric.py
      - conf/predictor/kalman.yaml
      - conf/predictor/kalman_botsort.yaml
      - conf/predictor/kalman_corners.yaml
      - conf/predictor/kalman_ocsort.yaml
      - conf/predictor/kalman_sort.yaml
      - conf/predictor/none.yaml
      - conf/association/botsort.yaml
      - conf/association/ocsort.yaml
      - conf/association/sort.yaml
    outs:
      - results/recipes/filters.json: {cache: false}

  deepsort_recipe:
    cmd: python data_pipelines/recipe.py deepsort
    deps:
      - results/recipes/filters.json
      - src/spikingmot/tracking/appearance.py
      - src/spikingmot/tracking/camera.py
      - src/spikingmot/tracking/deepsort.py
      - conf/association/deepsort.yaml
    outs:
      - results/recipes/deepsort.json: {cache: false}

  train_spikingmot:
    cmd: python data_pipelines/train.py spikingmot
    params: [seeds, train, rows.spikingmot]
    deps: &spikingmot
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/spikingmot.py
      - src/spikingmot/predictors/losses.py
      - src/spikingmot/spiking/layers.py
      - src/spikingmot/spiking/neurons.py
      - conf/predictor/spikingmot.yaml
      - conf/neuron/lif.yaml
    outs:
      - results/models/spikingmot.json: {cache: false}

  train_mambatrack:
    cmd: python data_pipelines/train.py mambatrack
    params: [seeds, train, rows.mambatrack]
    deps: &mambatrack
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/mambatrack.py
      - src/spikingmot/predictors/mamba.py
      - src/spikingmot/spiking/sparse.py
      - conf/predictor/mambatrack.yaml
    outs:
      - results/models/mambatrack.json: {cache: false}

  train_timesteps:
    cmd: python data_pipelines/train.py timesteps
    params: [seeds, train, rows.timesteps]
    deps: *spikingmot
    outs:
      - results/models/timesteps.json: {cache: false}

  train_motiontrack:
    cmd: python data_pipelines/train.py motiontrack
    params: [seeds, train, rows.motiontrack]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/motiontrack.py
      - src/spikingmot/predictors/attention.py
      - conf/predictor/motiontrack.yaml
    outs:
      - results/models/motiontrack.json: {cache: false}

  train_sportmamba:
    cmd: python data_pipelines/train.py sportmamba
    params: [seeds, train, rows.sportmamba]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/sportmamba.py
      - src/spikingmot/predictors/attention.py
      - src/spikingmot/predictors/losses.py
      - src/spikingmot/predictors/mamba.py
      - conf/predictor/sportmamba.yaml
    outs:
      - results/models/sportmamba.json: {cache: false}

  train_diffmot:
    cmd: python data_pipelines/train.py diffmot
    params: [seeds, train, rows.diffmot]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/diffmot.py
      - src/spikingmot/predictors/attention.py
      - conf/predictor/diffmot.yaml
    outs:
      - results/models/diffmot.json: {cache: false}

  train_mambamot_plus:
    cmd: python data_pipelines/train.py mambamot_plus
    params: [seeds, train, rows.mambamot_plus]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/mambamot.py
      - src/spikingmot/predictors/losses.py
      - src/spikingmot/predictors/mamba.py
      - conf/predictor/mambamot_plus.yaml
    outs:
      - results/models/mambamot_plus.json: {cache: false}

  train_trackssm:
    cmd: python data_pipelines/train.py trackssm
    params: [seeds, train, rows.trackssm]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/trackssm.py
      - src/spikingmot/predictors/losses.py
      - src/spikingmot/predictors/mamba.py
      - conf/predictor/trackssm.yaml
    outs:
      - results/models/trackssm.json: {cache: false}

  train_lstm:
    cmd: python data_pipelines/train.py lstm
    params: [seeds, train, rows.lstm]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/lstm.py
      - conf/predictor/lstm.yaml
    outs:
      - results/models/lstm.json: {cache: false}

  train_ablations:
    cmd: python data_pipelines/train.py ablations
    params: [seeds, train, rows.ablations]
    deps:
      - results/data/train.json
      - results/recipes/training.json
      - src/spikingmot/predictors/spikingmot.py
      - src/spikingmot/predictors/losses.py
      - src/spikingmot/spiking/layers.py
      - src/spikingmot/spiking/neurons.py
      - conf/predictor/spikingmot.yaml
      - src/spikingmot/spiking/sparse.py
      - conf/neuron
      - conf/predictor/dense.yaml
      - conf/predictor/dense_dropout.yaml
      - conf/predictor/dense_l1.yaml
      - conf/predictor/dense_topk.yaml
      - conf/predictor/spike.yaml
      - conf/predictor/spike_decomposition.yaml
    outs:
      - results/models/ablations.json: {cache: false}

  train_suppression:
    cmd: python data_pipelines/train.py suppression
    params: [seeds, train, rows.suppression]
    deps: *mambatrack
    outs:
      - results/models/suppression.json: {cache: false}

  search:
    foreach: ${searches}
    do:
      cmd: python data_pipelines/search.py ${key}
      params: [search, "searches.${key}"]
      deps:
        - data_pipelines/search.py
        - src/spikingmot/experiment/search.py
        - sweeps
        - results/data/tune.json
        - results/recipes/filters.json
        - results/recipes/tracking.json
      outs:
        - results/searches/${key}.json: {cache: false}

  track:
    foreach:  # each group of rows, and what its tracker is made from
      spikingmot: results/models/spikingmot.json
      mambatrack: results/models/mambatrack.json
      timesteps: results/models/timesteps.json
      motiontrack: results/models/motiontrack.json
      sportmamba: results/models/sportmamba.json
      diffmot: results/models/diffmot.json
      mambamot_plus: results/models/mambamot_plus.json
      trackssm: results/models/trackssm.json
      lstm: results/models/lstm.json
      ablations: results/models/ablations.json
      suppression: results/models/suppression.json
      filters: results/recipes/filters.json
      classical: results/recipes/filters.json
      searched: results/searches
      weak_detector: results/recipes/filters.json
      deepsort: results/recipes/deepsort.json
      imported: results/data/imported.json
    do:
      cmd: python data_pipelines/track.py ${key}
      params: [seeds, "rows.${key}"]
      deps:
        - ${item}
        - results/data/benchmarks.json
        - results/recipes/tracking.json
      outs:
        - results/runs/${key}: {cache: false}

  association_recipe:
    cmd: python data_pipelines/recipe.py association
    deps:
      - src/spikingmot/tracking/pairs
      - src/spikingmot/spiking/layers.py
      - src/spikingmot/experiment/association.py
      - src/spikingmot/predictors/kalman.py
      - conf/association/spiking.yaml
      - conf/predictor/kalman_agile.yaml
    outs:
      - results/recipes/association.json: {cache: false}

  pair_training_recipe:
    cmd: python data_pipelines/recipe.py pair_training
    deps:
      - data_pipelines/pairs.py
      - results/recipes/association.json
      - results/data/train.json
      - results/data/tune.json
      - src/spikingmot/data/augment.py
      - src/spikingmot/data/crowd.py
      - src/spikingmot/data/damage.py
      - src/spikingmot/data/lens.py
      - src/spikingmot/data/synthetic.py
      - src/spikingmot/data/traffic.py
      - src/spikingmot/detectors/simulator.py
      - src/spikingmot/detectors/simulator_evidence.py
      - src/spikingmot/detectors/simulator_fitting.py
      - src/spikingmot/detectors/simulator_network.py
      - src/spikingmot/detectors/simulator_scene.py
      - src/spikingmot/experiment/footage.py
      - src/spikingmot/training/pair_data.py
      - src/spikingmot/training/pair_labels.py
      - src/spikingmot/training/pairs.py
      - src/spikingmot/training/soap.py
      - conf/association/dense.yaml
      - conf/dataset/crowd.yaml
      - conf/dataset/traffic.yaml
    outs:
      - results/recipes/pair_training.json: {cache: false}

  pairs:
    foreach: ${pairs}
    do:
      cmd: python data_pipelines/pairs.py ${key}
      params: [seeds, pair_options, "pairs.${key}"]
      deps:
        - results/recipes/pair_training.json
        - conf/recipe/${item.recipe}.yaml
      outs:
        - results/pairs/${key}: {cache: false}

  specialists:
    foreach: ${specialists}
    do:
      cmd: python data_pipelines/pairs.py ${item}
      params: [seeds, pair_options]
      deps:
        - results/recipes/pair_training.json
        - results/pairs/default
        - conf/recipe/${item}.yaml
      outs:
        - results/pairs/${item}: {cache: false}

  track_plus:
    foreach: [plus, plus_trials]
    do:
      cmd: python data_pipelines/track.py ${item}
      params: [seeds, "rows.${item}"]
      deps:
        - conf/recipe
        - results/pairs
        - results/data/benchmarks.json
        - results/recipes/association.json
        - results/recipes/tracking.json
        - src/spikingmot/tracking/offline.py
      outs:
        - results/runs/${item}: {cache: false}

  ship:
    foreach: ${shipped}
    do:
      cmd: python data_pipelines/ship.py ${item}
      deps:
        - data_pipelines/ship.py
        - conf/recipe/${item}.yaml
        - src/spikingmot/reporting/model_card.py
        - results/pairs/${item}
        - results/recipes/association.json
        - results/runs/plus
      outs:
        - src/spikingmot/models/${item}: {cache: false}

  cost:
    foreach:
      - spikingmot
      - mambatrack
      - timesteps
      - motiontrack
      - sportmamba
      - diffmot
      - mambamot_plus
      - trackssm
      - lstm
    do:
      cmd: python data_pipelines/cost.py ${item}
      params: [cost, train, "rows.${item}"]
      deps:
        - data_pipelines/cost.py
        - results/data/benchmarks.json
        - results/models/${item}.json
        - results/recipes/tracking.json
      outs:
        - results/cost/${item}: {cache: false}

  cases:
    cmd: python data_pipelines/cases.py
    params: [seeds]
    deps:
      - data_pipelines/cases.py
      - src/spikingmot/evaluation/crossings.py
      - src/spikingmot/evaluation/influence.py
      - src/spikingmot/reporting/case_figures.py
      - src/spikingmot/reporting/plots.py
      - results/data/benchmarks.json
      - results/models/lstm.json
      - results/models/mambatrack.json
      - results/models/motiontrack.json
      - results/models/spikingmot.json
      - results/recipes/filters.json
      - results/recipes/tracking.json
    outs:
      - results/figures/figure4.png: {cache: false}
      - results/figures/figure6.png: {cache: false}
      - results/influence.json: {cache: false}

  report:
    cmd: python data_pipelines/report.py
    params: [seeds, train, search.trials]
    deps:
      - data_pipelines/report.py
      - src/spikingmot/evaluation/intervals.py
      - src/spikingmot/reporting/cells.py
      - src/spikingmot/reporting/paper
      - src/spikingmot/reporting/plots.py
      - src/spikingmot/reporting/table.py
      - results/cost
      - results/data/benchmarks.json
      - results/figures/figure4.png
      - results/figures/figure6.png
      - results/influence.json
      - results/runs
      - results/searches
    outs:
      - results/tables: {cache: false}
      - results/figures/figure1.png: {cache: false}
      - results/figures/figure5.png: {cache: false}
      - results/report.html: {cache: false}
      - docs/results.md: {cache: false}
    metrics:
      - results/hota.json: {cache: false}
