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
report:
  - defaults:
      names: {bert-base: BERT-base, bert-large: BERT-large, roberta-base: RoBERTa-base, roberta-large: RoBERTa-large,
              mnli_dev_matched: MNLI-m, hans_eval: HANS, qqp_dev: QQP, paws_qqp_eval: PAWS-QQP,
              paws_wiki_test: PAWS-Wiki, bert-scratch: BERT from scratch}
  - table: table2
    title: Accuracy in distribution and on the challenge sets
    rows: model
    columns: dataset
    source: read from plots in the authors' slides, the bar charts to within 0.4.
    published:
      - {dataset: hans_eval, model: [bert-base, bert-large, roberta-base, roberta-large], value: [62.5, 71.4, 74.1, 77.1]}
      - {model: bert-base, dataset: [mnli_dev_matched, qqp_dev, paws_qqp_eval], value: [84.5, 91, 36]}
  - curve: figure1
    title: Accuracy by epoch
    color: model
    panels: dataset
