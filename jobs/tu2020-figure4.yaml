# Tu et al. 2020, Figure 4: PAWS-QQP accuracy by length and by parse-tree height.
# Inferred: the models are those trained on all of PAWS-QQP for Figure 3, scored at the last epoch.
name: tu2020-figure4
datasets:
  paws_qqp_eval:
    # PAWS has no parses, so this file is yours to make: one height per row, in the order of the rows.
    side_files: {parse_height: paws_qqp/dev_and_test.parse_height.txt}
run:
  recipe: tu2020
  train: paws_qqp_train
  eval: [paws_qqp_eval]
  record_train: none
sweep:
  model: [bert-base, roberta-base]
  seed: [1, 2, 3, 4, 5]
report:
  - defaults:
      names: {bert-base: BERT-base, roberta-base: RoBERTa-base, paws_qqp_eval: PAWS-QQP,
              length_a: Length of the first sentence, parse_height: Height of the parse tree}
      bins: {length_a: 5, parse_height: 5} # Inferred: five bins of about equal size.
  - curve: figure4
    title: Accuracy by length and by the height of the parse tree
    slice: [length_a, parse_height]
    x: slice
    color: model
  - table: bins
    title: Accuracy by bin
    slice: [all, length_a, parse_height]
    rows: slice
    columns: model
