# Pictures, the view from above, and factored scenes: `dvc repro applications/dvc.yaml:STAGE`.
vars: [stamps: data/viewshift/stamps.yaml, ../params.yaml]

stages:
  frames:
    desc: Put each frame beside its labels
    wdir: ..
    cmd: python -m viewshift.apps.pictures.stages.frames
    params: ["${stamps}": [code.0.frames]]
    deps: [data/index, data/clean/viewshift]
    outs: [data/frames/viewshift: {cache: false, persist: true}]

  spade:
    desc: Train SPADE
    wdir: ..
    cmd: python -m viewshift.apps.pictures.stages.spade
    params: [spade, run.precision, "${stamps}": [code.0.spade]]
    deps: [data/frames/viewshift]
    outs: [data/spade: {cache: false, persist: true}]

  roads:
    desc: Generate roads with the true ground from above
    wdir: ..
    cmd: python -m viewshift.apps.topview.stages.roads
    params: [topview.roads, topview.seed, "${stamps}": [code.0.roads]]
    outs: [data/roads: {cache: false, persist: true}]

  topview_train:
    desc: Train the top-view model on generated roads
    wdir: ..
    cmd: python -m viewshift.apps.topview.stages.train topview
    params: [topview.steps, topview.seconds, topview.batch, topview.learning_rate, topview.betas,
             topview.decay, topview.validations, topview.seed, topview.width, run.precision,
             "${stamps}": [code.0.topview_train]]
    deps: [data/roads]
    outs: [data/topview: {cache: false, persist: true}]

  monolayout_train:
    desc: Train its image baseline likewise
    wdir: ..
    cmd: python -m viewshift.apps.topview.stages.train monolayout
    params: [topview.steps, topview.seconds, topview.batch, topview.learning_rate, topview.betas,
             topview.decay, topview.validations, topview.seed, topview.encoder, run.precision,
             "${stamps}": [code.0.monolayout_train]]
    deps: [data/roads]
    outs: [data/monolayout: {cache: false, persist: true}]

  kitti:
    desc: Read topview.source into folds
    wdir: ..
    cmd: python -m viewshift.apps.topview.stages.kitti
    params: [topview.source, topview.folds, topview.test_list, segment.model]
    outs: [data/kitti/viewshift: {cache: false, persist: true}]
    always_changed: true

  topview_evaluate:
    desc: Fine-tune and score, fold by fold
    wdir: ..
    cmd: python -m viewshift.apps.topview.stages.evaluate
    params: [topview, run.precision, "${stamps}": [code.0.topview_evaluate]]
    deps: [data/roads, data/kitti/viewshift, data/topview, data/monolayout]
    outs: [reports/topview: {cache: false, persist: true}]

  homes:
    desc: Generate rooms with their truth in 3D
    wdir: ..
    cmd: python -m viewshift.apps.factored.stages.homes
    params: [factored.homes, factored.seed, "${stamps}": [code.0.homes]]
    outs: [data/homes: {cache: false, persist: true}]

  factored_train:
    desc: Train Factored3D
    wdir: ..
    cmd: python -m viewshift.apps.factored.stages.train
    params: [factored, run.precision, "${stamps}": [code.0.factored_train]]
    deps: ["${factored.data}"]
    outs: [data/factored: {cache: false, persist: true}]

  factored_evaluate:
    desc: Score Factored3D
    wdir: ..
    cmd: python -m viewshift.apps.factored.stages.evaluate
    params: [factored.data, "${stamps}": [code.0.factored_evaluate]]
    deps: ["${factored.data}", data/factored, data/segmenter/viewshift]
    outs: [reports/factored: {cache: false, persist: true}]
