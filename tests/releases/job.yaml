# Uses every kind of file that an output folder holds. Its model and data are made by write_release.py.
name: job
datasets:
  pairs: {path: pairs.tsv, labels: {0: different, 1: same}, task: paraphrase, positive: same}
run:
  model: ./model
  train: train.tsv
  dev: dev.tsv
  eval: [challenge.tsv, late.tsv]
  epochs: 2
  batch_size: 8
  max_length: 32
  dropout: 0.1
  optimizer: {lr: 2.0e-2, weight_decay: 0.01}
  keep_weights: best
stages:
  base: {}
sweep:
  way:
    plain: {optimizer.lr: 2.0e-2}
    two-stage: {start_from: base, aux: [pairs], remove.fraction: 10%, hold_out.count: 8, eval_every: 4}
    jtt: {method: jtt, optimizer.lr: 2.0e-2}
    lora: {lora: {rank: 2}, optimizer.lr: 2.0e-2}
  seed: [1]
tune:
  optimizer.lr: [1.0e-2, 3.0e-2]
report:
  - table: accuracy
    rows: way
    slice: [all, label]
    baseline: {way: plain}
  - map: map
    where: {way: plain}
  - correlation: overlap
    where: {way: plain}
