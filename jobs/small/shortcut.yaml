# Six robustness methods against a planted shortcut: a colour in front of each MNLI hypothesis gives the label away in
# 80% of the training rows. make_shortcut.py writes the files. There is no dev set, so the last epoch is scored.
name: small-shortcut
datasets:
  train_set: {path: shortcut/train.jsonl}
  test: {path: shortcut/test.jsonl}
run:
  model: minilm
  train: train_set
  eval: [test]
  record_train: none
  epochs: 2
  batch_size: 16
  optimizer: {lr: 1.0e-4, warmup: 0.1, weight_decay: 0.01}
  groups: label & shortcut
  objective.bias: blind # In place of the overlap model, which cannot see this shortcut.
stages:
  blind: {input: text_b, eval: none}
  self_debias.shallow: {eval: none}
sweep:
  method: [plain, product_of_experts, confidence_regularization, self_debias, jtt, group_dro, subsample_groups]
  seed: [1, 2, 3]
report:
  - table: accuracy
    title: Test accuracy where the colour helps, and where it misleads
    slice: [all, shortcut]
    baseline: {method: plain}
  - table: worst-group
    metric: worst_group_accuracy
