# Tu et al. 2020, Figure 3: learning curves when training on the challenge sets themselves.
# Inferred: the HANS rows come from its evaluation file, split once for all seeds; smaller samples lie inside larger
# ones; and the last epoch is scored, since the paper names no dev set apart from the rows that it scores.
name: tu2020-figure3
run:
  recipe: tu2020
  record_train: none
sweep:
  task:
    hans:
      train: hans_eval
      hold_out: {fraction: 0.60034, seed: 1} # Leaves 11,990 of 30,000.
    paws-qqp: {train: paws_qqp_train, eval: [paws_qqp_eval]}
  model: [bert-base, bert-large, roberta-base, roberta-large]
  subsample.fraction: [0.2, 0.4, 0.6, 0.8, 1.0]
  seed: [1, 2, 3, 4, 5]
