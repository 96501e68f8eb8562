authors: McCoy, Pavlick and Linzen 2019
licence: MIT
source: github.com/tommccoy1/hans
labels: {0: entailment, 1: non-entailment} # Names as published; numbers as on the hub.
sets:
  hans_train: {path: hans/heuristics_train_set.txt, rows: 30000}
  hans_eval: {path: hans/heuristics_evaluation_set.txt, rows: 30000}
