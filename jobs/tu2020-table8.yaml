# Tu et al. 2020, Table 8: multi-task training for QQP without the minority rows, or as many random rows, of the
# target or of an auxiliary set.
# Inferred: random rows are drawn from all labels, anew for each seed; the batch size, as in tu2020-tables3-5.yaml.
name: tu2020-table8
run:
  recipe: tu2020
  model: bert-base
  train: qqp_train
  dev: qqp_dev
  eval: [paws_qqp_eval, paws_wiki_test]
  aux: [mnli_train, snli_train, hans_train]
sweep:
  remove.from: [qqp_train, mnli_train]
  removed:
    nothing: {}
    random: {remove: {by: minority, control: random}}
    minority: {remove: {by: minority}}
  seed: [1, 2, 3, 4, 5]
report:
  - table: table8
    title: Multi-task training for QQP, without minority rows or as many random rows
    rows: [remove.from, removed]
    baseline: {removed: nothing}
    names: {qqp_dev: QQP, paws_qqp_eval: PAWS-QQP, paws_wiki_test: PAWS-Wiki, remove.from: from,
            qqp_train: QQP, mnli_train: MNLI}
    source: BERT-base, from the text of the authors' slides.
    published:
      - {dataset: paws_qqp_eval, remove.from: qqp_train, removed: [nothing, random, minority], value: [45.9, 44.3, 38.2]}
      - {dataset: paws_qqp_eval, remove.from: mnli_train, removed: [nothing, random, minority], value: [45.9, 45.0, 44.3]}
