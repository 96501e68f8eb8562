# A job to start from. As written, it trains a tiny BERT on the toy data, with no network.
#   sweepmap plan FILE    checks it, audits its data and counts its runs
#   sweepmap run FILE     trains them, and writes results.h5 and a report to out/<the file's stem>/

# For your own files, take the # off these lines, and write my_train and my_dev under run.
# Paths are from this file's folder. `sweepmap inspect my_train --job FILE` shows how a set is read.
# datasets:
#   my_train: &columns
#     path: train.tsv
#     text_a: first                      # Well-known columns, such as premise or sentence1, need no naming.
#     text_b: second                     # none, for single sentences.
#     label: answer
#     labels: {0: different, 1: same}    # Names for what the file says.
#     task: paraphrase                   # Or nli, or other.
#     positive: same                     # The label that high word overlap suggests.
#   my_dev: {<<: *columns, path: dev.tsv}

# The settings of every run.
run:
  model: toy               # Or minilm, bert-base, roberta-large, a hub id, a folder.
  train: toy_train         # A dataset's name, or a file's path.
  dev: toy_dev             # Chooses the epoch that tables show.
  eval: [toy_challenge]    # More sets to score after each epoch.
  keep_weights: best       # For `export model`, and to score a set that you add later without training again.
  epochs: 6
  batch_size: 32
  max_length: 128
  optimizer:
    lr: 2.0e-3             # For the toy model. A pretrained one wants about 2.0e-5.
    warmup: 10%

# A run for each combination. Any setting can be an axis, and runs that are done are not trained again.
sweep:
  subsample.fraction: [75%, 100%]
  seed: [1, 2]

# Tables and figures, as means over the seeds.
report:
  - table: accuracy
    title: Accuracy by the share of training rows
    rows: subsample.fraction
  - curve: learning
    title: Accuracy by epoch
    color: subsample.fraction
    panels: dataset
