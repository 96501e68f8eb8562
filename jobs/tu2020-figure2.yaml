# Tu et al. 2020, Figure 2: HANS accuracy as MNLI loses its high-overlap non-entailment rows, or as many random rows.
# Inferred: rows of equal overlap go in file order, and each seed draws its own random rows.
name: tu2020-figure2
run:
  recipe: tu2020
  train: mnli_train
  dev: mnli_dev_matched
  eval: [hans_eval]
sweep:
  model: [bert-base, bert-large, roberta-base, roberta-large]
  remove.by: [overlap, random]
  remove.fraction: [0, 0.001, 0.004, 0.016, 0.064]
  seed: [1, 2, 3, 4, 5]
