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
report:
  - defaults:
      names: {bert-base: BERT-base, bert-large: BERT-large, roberta-base: RoBERTa-base, roberta-large: RoBERTa-large,
              hans_eval: HANS, paws_qqp_eval: PAWS-QQP, held_out: held-out rows, subsample.fraction: Training rows used,
              20%: 20%, 40%: 40%, 60%: 60%, 80%: 80%, 100%: 100%}
  - curve: figure3
    title: Learning curves on the challenge sets
    x: subsample.fraction
    scale: even
    color: model
    panels: dataset
    source: read from a plot in the authors' slides.
    published:
      - {task: hans, model: bert-base, subsample.fraction: &fractions [0.2, 0.4, 0.6, 0.8, 1.0],
         value: [99.9, 100.0, 100.0, 100.0, 100.0]}
      - {task: hans, model: bert-large, subsample.fraction: *fractions, value: [80.1, 100.0, 100.0, 100.0, 100.0]}
      - {task: hans, model: roberta-base, subsample.fraction: *fractions, value: [99.9, 100.0, 100.0, 100.0, 100.0]}
      - {task: hans, model: roberta-large, subsample.fraction: *fractions, value: [70.2, 100.0, 100.0, 100.0, 100.0]}
      - {task: paws-qqp, model: bert-base, subsample.fraction: *fractions, value: [77.9, 80.3, 82.8, 85.8, 86.8]}
      - {task: paws-qqp, model: bert-large, subsample.fraction: *fractions, value: [77.7, 75.9, 80.8, 89.7, 90.5]}
      - {task: paws-qqp, model: roberta-base, subsample.fraction: *fractions, value: [86.8, 92.1, 93.3, 93.6, 94.0]}
      - {task: paws-qqp, model: roberta-large, subsample.fraction: *fractions, value: [72.4, 88.7, 94.0, 94.1, 94.4]}
  - table: accuracy
    title: Accuracy by the share of training rows
    rows: [dataset, slice, model]
    columns: subsample.fraction
