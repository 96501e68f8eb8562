# Removal and multi-task training on real text, in small: 2,400 MNLI rows and 160 of HANS's training rows, of which the
# 80 that are not entailed are the minority. make_mnli_hans.py writes the files.
# The last epoch is scored, as 500 dev rows are too few to choose by.
name: small-mnli-hans
datasets:
  mixed: {path: mnli_hans/train.jsonl}
  mnli: {path: mnli_hans/dev.jsonl}
  hans: {path: mnli_hans/challenge.jsonl}
run:
  model: minilm
  train: mixed
  eval: [mnli, hans]
  record_train: during
  epochs: 4
  batch_size: 16
  optimizer: {lr: 1.0e-4, warmup: 0.1, weight_decay: 0.01}
sweep:
  training:
    single-task: {}
    multi-task: {aux: [paws_qqp_train], subsample: {from: paws_qqp_train, count: 800}}
  removed:
    nothing: {}
    random: {remove: {by: random, fraction: 4%}}
    overlap: {remove: {by: overlap, fraction: 4%}}
  seed: [1, 2, 3]
report:
  - defaults:
      names: {mnli: MNLI-m, hans: HANS}
  - table: removal
    title: Removing 4% of the rows by overlap, against as many random rows
    rows: [training, removed]
    baseline: {removed: random}
  - table: multitask
    title: Multi-task against single-task training
    rows: [removed, training]
    baseline: {training: single-task}
  - table: labels
    title: HANS by label
    dataset: hans
    slice: label
    rows: [training, removed]
  - curve: epochs
    title: HANS accuracy by epoch
    dataset: hans
    color: removed
    panels: training
