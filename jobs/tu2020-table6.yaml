# Tu et al. 2020, Table 6: multi-task training for MNLI with one auxiliary set left out at a time.
# Inferred: the model; that this table is MNLI's and Table 7 QQP's; and the mix, as in tu2020-tables3-5.yaml.
name: tu2020-table6
run:
  recipe: tu2020
  model: bert-base
  train: mnli_train
  dev: mnli_dev_matched
  eval: [hans_eval]
  aux: [snli_train, qqp_train, paws_qqp_train]
sweep:
  leave_out: [none, snli_train, qqp_train, paws_qqp_train]
  seed: [1, 2, 3, 4, 5]
report:
  - table: table6
    title: Multi-task training for MNLI, with one auxiliary set left out
    rows: leave_out
    baseline: {leave_out: none}
    names: {bert-base: BERT-base, mnli_dev_matched: MNLI-m, hans_eval: HANS, leave_out: left out,
            snli_train: SNLI, qqp_train: QQP, paws_qqp_train: PAWS-QQP}
