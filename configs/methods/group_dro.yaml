# Sagawa, Koh, Hashimoto and Liang 2020, as their command for MultiNLI has it.
run:
  objective.loss: group_dro
defaults:
  balance: resample
  groups: label & negation_word
  optimizer.lr: 2.0e-5
  select_by: worst_group_accuracy
