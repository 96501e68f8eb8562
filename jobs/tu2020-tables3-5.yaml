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
