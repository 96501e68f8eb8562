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
