# The model benchmark: `dvc repro benchmarks/dvc.yaml`. See docs/benchmark.md.
vars: [stamps: data/viewshift/stamps.yaml, ../params.yaml]

stages:
  row:
    foreach: ${benchmark.rows}
    do:
      wdir: ..
      cmd: python -m viewshift.stages.benchmark_train ${key}
      params: [model, train, run.precision, benchmark.seeds, benchmark.one_seed, benchmark.rates,
               benchmark.steps, benchmark.doublings, benchmark.seconds,
               "benchmark.rows.${key}",
               "${stamps}": ["code.0.row@${key}"]]
      deps: [data/pairs, data/order/order.safetensors]
      outs: ["data/benchmark/${key}": {cache: false, persist: true}]

  test_set:
    wdir: ..
    cmd: python -m viewshift.stages.test_set
    params: ["${stamps}": [code.0.test_set]]
    outs: [data/test_set: {cache: false, persist: true}]

  table:
    wdir: ..
    cmd: python -m viewshift.stages.benchmark_table
    params: [benchmark, model, pairs, "${stamps}": [code.0.table]]
    deps: [data/benchmark, data/index, data/depth/viewshift, data/track/viewshift, data/pairs,
           data/test_set, data/judge/judge.safetensors]
    outs: [reports/benchmark: {cache: false, persist: true}]
