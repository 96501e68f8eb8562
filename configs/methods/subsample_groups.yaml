# Idrissi, Arjovsky, Pezeshki and Lopez-Paz 2022: every group is cut to the size of the smallest.
run:
  balance: subsample
defaults:
  groups: label & negation_word
  select_by: worst_group_accuracy
