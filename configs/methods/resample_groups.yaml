# Idrissi, Arjovsky, Pezeshki and Lopez-Paz 2022: every group is drawn equally often.
run:
  balance: resample
defaults:
  groups: label & negation_word
  select_by: worst_group_accuracy
