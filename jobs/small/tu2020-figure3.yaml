# Two points of Tu et al. 2020, Figure 3: BERT-base on a fifth of about 11,990 rows of a challenge set.
# The last epoch is scored, since the paper names no dev set apart from the rows that it scores.
name: small-tu2020-figure3
run:
  recipe: tu2020-code
  model: bert-base
  record_train: none
  seed: 1
sweep:
  task:
    hans: {train: hans_eval, hold_out: {count: 2000, seed: 1}, subsample.count: 2398}
    paws-qqp: {train: paws_qqp_train, eval: [paws_qqp_eval], subsample.fraction: 20%}
report:
  - table: accuracy
    title: BERT-base on 20% of the rows
    rows: [dataset, slice]
    names: {hans_eval: HANS, paws_qqp_eval: PAWS-QQP, held_out: held-out rows}
    source: read from a plot in the authors' slides.
    published: [{task: hans, value: 99.9}, {task: paws-qqp, value: 77.9}]
