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
report:
  - defaults:
      names: {bert-base: BERT-base, bert-large: BERT-large, roberta-base: RoBERTa-base, roberta-large: RoBERTa-large,
              mnli_dev_matched: MNLI-m, hans_eval: HANS, remove.by: Removed by, remove.fraction: Training rows removed,
              0%: 0%, 0.1%: 0.1%, 0.4%: 0.4%, 1.6%: 1.6%, 6.4%: 6.4%}
  - curve: figure2
    title: HANS accuracy as training rows are removed
    dataset: eval
    x: remove.fraction
    scale: even
    color: remove.by
    panels: model
    source: &source read from a plot in the authors' slides.
    published: &published
      - {model: bert-base, remove.by: overlap, remove.fraction: &fractions [0, 0.001, 0.004, 0.016, 0.064],
         value: [62.5, 59.8, 56.6, 51.6, 50.0]}
      - {model: bert-base, remove.by: random, remove.fraction: *fractions, value: [62.5, 61.4, 61.2, 61.1, 61.4]}
      - {model: bert-large, remove.by: overlap, remove.fraction: *fractions, value: [71.4, 69.1, 64.8, 60.5, 50.8]}
      - {model: bert-large, remove.by: random, remove.fraction: *fractions, value: [71.4, 70.6, 70.9, 71.8, 70.3]}
      - {model: roberta-base, remove.by: overlap, remove.fraction: *fractions, value: [74.1, 72.5, 69.4, 63.2, 51.5]}
      - {model: roberta-base, remove.by: random, remove.fraction: *fractions, value: [74.1, 73.0, 73.0, 74.1, 72.3]}
      - {model: roberta-large, remove.by: overlap, remove.fraction: *fractions, value: [77.1, 76.6, 74.9, 68.8, 58.8]}
      - {model: roberta-large, remove.by: random, remove.fraction: *fractions, value: [77.1, 76.0, 75.7, 76.9, 75.7]}
  - table: removal
    title: Removal by overlap against its random control
    dataset: eval
    rows: [model, remove.fraction]
    columns: remove.by
    baseline: {remove.by: random}
    source: *source
    published: *published
