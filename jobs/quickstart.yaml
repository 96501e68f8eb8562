# The demo: a tiny BERT learns template NLI in which word overlap is a shortcut, and 4% of the rows contradict it.
# Without those rows it fails the challenge set; without as many random rows it does not.
name: quickstart
run:
  model: toy
  train: toy_train
  dev: toy_dev
  eval: [toy_challenge]
  epochs: 8
  optimizer: {lr: 2.0e-3, warmup: 0.1, beta2: 0.98, weight_decay: 0.1}
sweep:
  training:
    single-task: {}
    multi-task: {aux: [toy_aux_paraphrase]}
  remove.by: [overlap, random]
  remove.fraction: [0, 0.016, 0.064]
  seed: [1, 2, 3, 4, 5]
report:
  - defaults:
      names: {remove.by: removed by, remove.fraction: rows removed, 0%: 0%, 1.6%: 1.6%, 6.4%: 6.4%}
  - table: accuracy
    title: Removing the rows that contradict the shortcut, against as many random rows
    where: {training: single-task}
    rows: [remove.by, remove.fraction]
  - curve: removal
    title: Challenge accuracy as rows are removed
    dataset: eval
    x: remove.fraction
    scale: even
    color: remove.by
    panels: training
  - curve: minority
    title: Minority rows are learnt late
    where: &all_rows {training: single-task, remove.by: overlap, remove.fraction: 0}
    dataset: [train, dev]
    slice: [all, minority]
    color: slice
  - map: map
    title: Data map
    where: *all_rows
    epoch: [2, 8]
    sample: 1000
  - table: multitask
    title: Multi-task against single-task training
    where: {remove.by: overlap}
    dataset: eval
    rows: remove.fraction
    columns: training
    baseline: {training: single-task}
