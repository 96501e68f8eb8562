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
report:
  - defaults:
      names: {mnli_train: MNLI train, mnli_dev_matched: MNLI-m (in distribution), rte_train: RTE train,
              rte_dev: RTE dev (in distribution), wnli_train: WNLI (out of distribution),
              not_entailment: non-entailment}
  - correlation: figures2-7
    title: m2 and confidence, trained on MNLI, against WNLI
    measure: m2
    where: {task: mnli}
    dataset: [train, dev, wnli_train]
  - correlation: figure4
    title: m2 and confidence, trained on RTE, against WNLI
    measure: m2
    where: {task: rte}
  - correlation: figure5
    title: m2 and confidence, trained on MNLI, against RTE
    measure: m2
    where: {task: mnli}
    dataset: [train, dev, rte_dev]
    names: {rte_dev: RTE (out of distribution)}
  - correlation: figure8
    title: m1 and confidence, trained on MNLI, against WNLI
    measure: m1
    where: {task: mnli}
    dataset: [train, dev, wnli_train]
  - correlation: figure9
    title: m1 and confidence, trained on RTE, against WNLI
    measure: m1
    where: {task: rte}
  - correlation: figure10
    title: m1 and confidence, trained on MNLI, against RTE
    measure: m1
    where: {task: mnli}
    dataset: [train, dev, rte_dev]
    names: {rte_dev: RTE (out of distribution)}
