# Tu et al. 2020, Tables 3 to 5: single-task against multi-task training, the mixes, and HANS by heuristic.
# For the text's further result, add --set task=mnli --set model=roberta-large.
# Inferred: MNLI's auxiliary sets, from the names of splits in the authors' code, with PAWS-QQP as "PAWS"; HANS's
# training file as the auxiliary HANS; and the single-task batch size, as the smaller one of the paper is unknown.
name: tu2020-tables3-5
run:
  recipe: tu2020
sweep:
  task:
    mnli:
      train: mnli_train
      dev: mnli_dev_matched
      eval: [hans_eval]
      aux: [snli_train, qqp_train, paws_qqp_train]
    qqp:
      train: qqp_train
      dev: qqp_dev
      eval: [paws_qqp_eval, paws_wiki_test]
      aux: [mnli_train, snli_train, hans_train]
  model: [bert-base, roberta-base]
  training:
    single-task: {multitask.schedule: none}
    multi-task: {}
  seed: [1, 2, 3, 4, 5]
report:
  - defaults:
      names: {bert-base: BERT-base, roberta-base: RoBERTa-base, roberta-large: RoBERTa-large,
              mnli_dev_matched: MNLI-m, hans_eval: HANS, qqp_dev: QQP, paws_qqp_eval: PAWS-QQP,
              paws_wiki_test: PAWS-Wiki, mnli_train: MNLI train, qqp_train: QQP train, snli_train: SNLI train,
              hans_train: HANS train, paws_qqp_train: PAWS-QQP train}
  - table: table3
    title: Single-task against multi-task training
    rows: [dataset, model]
    columns: training
    baseline: {training: single-task}
    source: the authors' slides, their bar charts to within 0.4; RoBERTa-large from the paper's text.
    published:
      - {model: bert-base, training: single-task, dataset: &sets [mnli_dev_matched, hans_eval, qqp_dev, paws_qqp_eval],
         value: [84.5, 62.5, 91, 36]}
      - {model: bert-base, training: multi-task, dataset: *sets, value: [83.7, 68.2, 91.5, 45.9]}
      - {model: roberta-large, dataset: hans_eval, training: [single-task, multi-task], value: [77.1, 75.7],
         std: [1.6, 2.1]}
  - roles: table4
    title: The multi-task mixes
    where: {training: multi-task}
  - table: table5
    title: HANS by heuristic
    where: {task: mnli}
    dataset: eval
    slice: label & heuristic
    rows: [model, training]
