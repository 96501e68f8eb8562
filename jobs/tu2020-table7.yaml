# Tu et al. 2020, Table 7: multi-task training for QQP with one auxiliary set left out at a time.
# Inferred: that this table is QQP's and Table 6 MNLI's; and the batch size, as in tu2020-tables3-5.yaml.
name: tu2020-table7
run:
  recipe: tu2020
  model: bert-base
  train: qqp_train
  dev: qqp_dev
  eval: [paws_qqp_eval, paws_wiki_test]
  aux: [mnli_train, snli_train, hans_train]
sweep:
  leave_out: [none, mnli_train, snli_train, hans_train]
  seed: [1, 2, 3, 4, 5]
report:
  - table: table7
    title: Multi-task training for QQP, with one auxiliary set left out
    rows: leave_out
    baseline: {leave_out: none}
    names: {qqp_dev: QQP, paws_qqp_eval: PAWS-QQP, paws_wiki_test: PAWS-Wiki, leave_out: left out,
            mnli_train: MNLI, snli_train: SNLI, hans_train: HANS}
    source: BERT-base, from the text of the authors' slides.
    published:
      - {dataset: paws_qqp_eval, leave_out: [none, mnli_train, snli_train, hans_train], value: [45.9, 42.3, 44.2, 45.3]}
