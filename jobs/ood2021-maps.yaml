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
report:
  - defaults:
      names: {mnli_train: MNLI train, mnli_dev_matched: MNLI-m (in distribution), rte_train: RTE train,
              rte_dev: RTE dev (in distribution), wnli_train: WNLI (out of distribution),
              lexical_overlap: Lexical overlap}
  - map: figure1
    title: Trained on MNLI, against WNLI
    where: {task: mnli}
    dataset: [train, dev, wnli_train]
    epoch: [2, 8]
  - map: figure3
    title: Trained on RTE, against WNLI
    where: {task: rte}
    epoch: [2, 8]
  - map: figure6
    title: Trained on MNLI, against RTE
    where: {task: mnli}
    dataset: [train, dev, rte_dev]
    epoch: [2, 8]
    names: {rte_dev: RTE (out of distribution)}
