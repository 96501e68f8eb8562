# Just Train Twice (Liu et al. 2021), as their command for MultiNLI has it.
stages:
  first: {epochs: 2}
run:
  repeat: {stage: first, rows: wrong}
defaults:
  repeat.times: 5
  epochs: 5
  optimizer: {lr: 2.0e-5, weight_decay: 0.1}
  groups: label & negation_word
  select_by: worst_group_accuracy
