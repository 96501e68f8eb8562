# Tu et al. 2020, Figure 5: training loss and dev accuracy by epoch, of all rows and of minority rows.
# Inferred: the model is BERT-base, and the training loss is measured after each epoch, without dropout.
name: tu2020-figure5
run:
  recipe: tu2020
  model: bert-base
  train: mnli_train
  dev: mnli_dev_matched
  eval: [hans_eval]
sweep:
  seed: [1, 2, 3, 4, 5]
report:
  - defaults:
      names: {bert-base: BERT-base, mnli_train: MNLI train, mnli_dev_matched: MNLI-m, hans_eval: HANS, slice: Rows}
  - curve: figure5a
    title: Training loss of all rows and of minority rows
    dataset: train
    slice: [all, minority]
    metric: loss
  - curve: figure5b
    title: Dev accuracy of all rows and of minority rows
    dataset: dev
    slice: [all, minority]
  - table: accuracy
    title: Accuracy at the epoch chosen on all dev rows
    slice: [all, minority]
  - table: chosen-on-minority
    title: Accuracy at the epoch chosen on the minority rows of dev
    slice: [all, minority]
    select: {slice: minority}
