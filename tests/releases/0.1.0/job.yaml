# Uses every kind of file that an output folder holds. Its model and data are made by write_release.py.
name: job
datasets:
  pairs: {path: pairs.tsv, labels: {0: different, 1: same}, task: paraphrase, positive: same}
run:
  recipe: tu2020
  model: ./model
  pretrained: false
  train: train.tsv
  dev: dev.tsv
  eval: [challenge.tsv]
  aux: [pairs]
  epochs: 2
  batch_size: 8
  max_length: 32
  dropout: 0.1
  optimizer.lr: 2.0e-2
  hold_out.count: 8
  keep_weights: both
sweep:
  remove.fraction: [0, 10%]
  seed: [1, 2]
report:
  - table: accuracy
    rows: remove.fraction
    slice: [all, label]
    baseline: {remove.fraction: 0}
  - map: map
    where: {remove.fraction: 0}
  - correlation: overlap
    where: {remove.fraction: 0}
