# Tu et al. 2020, Table 2 and Figure 1: accuracy in distribution and on the challenge sets, by model and by epoch.
# Inferred: the BERT models are uncased, and PAWS-Wiki is scored on its test split.
name: tu2020-table2
run:
  recipe: tu2020
sweep:
  task:
    mnli: {train: mnli_train, dev: mnli_dev_matched, eval: [hans_eval]}
    qqp: {train: qqp_train, dev: qqp_dev, eval: [paws_qqp_eval, paws_wiki_test]}
  model: [bert-scratch, bert-base, bert-large, roberta-base, roberta-large]
  seed: [1, 2, 3, 4, 5]
