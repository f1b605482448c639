# `check` writes a digest of the code that each stage imports. A stage tracks it as code.0.NAME.
vars: [stamps: data/viewshift/stamps.yaml]

stages:
  check:
    desc: Check the params, protect files that are not ours, and note each stage's code
    cmd: python -m viewshift.stages.check
    outs: [data/viewshift: {persist: true}]
    always_changed: true

  scenes:
    desc: Generate property tours and stills
    cmd: python -m viewshift.stages.scenes
    params: [data.source, scenes, "${stamps}": [code.0.scenes]]
    outs: [data/scenes/tours: {persist: true}, data/scenes/viewshift]

  index:
    desc: List the clips as usable, partial or refused, and solve missing cameras
    cmd: python -m viewshift.stages.index
    params: [data]
    deps: [data/scenes/viewshift/stills.json] # So that it comes after `scenes`.
    outs: [data/index/clips.parquet, data/index/source.json, data/index/pair_list.json]
    always_changed: true

  segmenter:
    desc: Fetch or fit the segmenter
    cmd: python -m viewshift.stages.segmenter
    params: [segment, run.precision, "${stamps}": [code.0.segmenter]]
    deps: [data/scenes/viewshift/stills.json]
    outs: [data/segmenter/viewshift]

  depth_net:
    desc: Fetch or fit the depth net
    cmd: python -m viewshift.stages.depth_net
    params: [depth, run.precision, "${stamps}": [code.0.depth_net]]
    deps: [data/scenes/viewshift/stills.json]
    outs: [data/depth_net/viewshift]

  segment:
    desc: Label every frame
    cmd: python -m viewshift.stages.segment
    params: [run.precision, "${stamps}": [code.0.segment]]
    deps: [data/index, data/segmenter/viewshift, data/depth_net/viewshift]
    outs: [data/segment/viewshift, data/segment/_skipped.json]

  depth:
    desc: Predict depth, and align it to the cameras
    cmd: python -m viewshift.stages.depth
    params: [run.precision, "${stamps}": [code.0.depth]]
    deps: [data/index, data/depth_net/viewshift]
    outs: [data/depth/viewshift, data/depth/_skipped.json]

  clean:
    desc: Fuse labels across frames, and remove specks and holes
    cmd: python -m viewshift.stages.clean
    params: [clean, "${stamps}": [code.0.clean]]
    deps: [data/index, data/segmenter/viewshift, data/segment/viewshift, data/depth/viewshift]
    outs: [data/clean/viewshift, data/clean/_skipped.json]

  track:
    desc: Give each object one id through its clip
    cmd: python -m viewshift.stages.track
    params: [track, "${stamps}": [code.0.track]]
    deps: [data/index, data/clean/viewshift, data/depth/viewshift]
    outs: [data/track/viewshift, data/track/_skipped.json]

  pairs:
    desc: Write the pair shards
    cmd: python -m viewshift.stages.pairs
    params: [pairs, "${stamps}": [code.0.pairs]]
    deps: [data/index, data/segmenter/viewshift, data/depth_net/viewshift, data/track/viewshift,
           data/depth/viewshift]
    outs: [data/pairs: {persist: true}]

  order:
    desc: Pretrain OrderNet
    cmd: python -m viewshift.stages.order
    params: [order, run.precision, "${stamps}": [code.0.order]]
    deps: [data/pairs]
    outs: [data/order/order.safetensors]

  judge:
    desc: Fit the frozen judge for FID and NLL
    cmd: python -m viewshift.stages.judge
    params: [judge, run.precision, "${stamps}": [code.0.judge]]
    deps: [data/pairs]
    outs: [data/judge/judge.safetensors]

  train:
    desc: Train the layout model
    cmd: python -m viewshift.stages.train
    params: [model, train, run.precision, "${stamps}": [code.0.train]]
    deps: [data/pairs, data/order/order.safetensors]
    outs: [data/train/model.safetensors, reports/training/plots, reports/training/metrics.json]

  evaluate:
    desc: Score the model and the baselines, and write the report
    cmd: python -m viewshift.stages.evaluate
    params: [evaluate, model.name, clean.min_area, track, pairs.order_margin,
             "${stamps}": [code.0.evaluate]]
    deps: [data/index, data/segmenter/viewshift, data/depth_net/viewshift, data/segment/viewshift,
           data/depth/viewshift, data/track/viewshift, data/pairs, data/judge/judge.safetensors,
           data/train/model.safetensors, reports/training/plots]
    outs: [reports/index.html, reports/metrics.json, reports/annotation.json,
           reports/pairs.parquet, reports/by_move.csv, reports/per_class.csv,
           reports/table.csv, reports/table.tex, reports/table.md]
    metrics: [reports/summary.json]

plots:
  - reports/training/plots/metrics: {x: step}
  - mIoU by size of move: {x: move, y: {reports/by_move.csv: [model, copy, plane, depth]}, y_label: mIoU}
