# Adila and Kang 2021, Figures 2, 4, 5 and 7 to 10: the correlation of word overlap with confidence, by epoch.
# The runs, and what is inferred of them, are those of ood2021-maps.yaml.
name: ood2021-correlations
run:
  recipe: ood2021
sweep:
  task:
    mnli: {train: mnli_train, dev: mnli_dev_matched, eval: [wnli_train, rte_dev], epochs: 8}
    rte: {train: rte_train, dev: rte_dev, eval: [wnli_train], epochs: 50}
  seed: [1, 2, 3, 4, 5]
