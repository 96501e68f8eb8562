# Adila and Kang 2021, Figures 1, 3 and 6: data maps of training, in-distribution and out-of-distribution rows.
# Inferred: the model is RoBERTa-base, and the rate decays linearly with no warm-up. The paper has one seed.
name: ood2021-maps
run:
  recipe: ood2021
sweep:
  task:
    mnli: {train: mnli_train, dev: mnli_dev_matched, eval: [wnli_train, rte_dev], epochs: 8}
    rte: {train: rte_train, dev: rte_dev, eval: [wnli_train], epochs: 50}
  seed: [1, 2, 3, 4, 5]
