# Tu et al. 2020, Table 1: the datasets. `sweepmap plan` gives their sizes and labels without training.
# The two runs are among those of Table 2.
name: tu2020-table1
run:
  recipe: tu2020
  model: bert-base
sweep:
  task:
    mnli: {train: mnli_train, dev: mnli_dev_matched, eval: [hans_eval]}
    qqp: {train: qqp_train, dev: qqp_dev, eval: [paws_qqp_eval, paws_wiki_test]}
report:
  - overview: table1
    title: The datasets
    names: {mnli_dev_matched: MNLI-m, hans_eval: HANS, qqp_dev: QQP, paws_qqp_eval: PAWS-QQP,
            paws_wiki_test: PAWS-Wiki, mnli_train: MNLI train, qqp_train: QQP train}
