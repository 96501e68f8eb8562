authors: McCoy, Pavlick and Linzen 2019
licence: MIT
source: github.com/tommccoy1/hans
labels: {0: entailment, 1: non-entailment} # Names as published; numbers as on the hub.
sets:
  hans_train:
    path: hans/heuristics_train_set.txt
    rows: 30000
    download:
      url: https://raw.githubusercontent.com/tommccoy1/hans/7299f6f657089ce06a0f98e7e81f8d0f5b7741ce/heuristics_train_set.txt
      sha256: 49245bd5fdb0b185dcbfbf48f0f16513c62ad5bc9fad0b8800dc48d6818ee5cf
  hans_eval:
    path: hans/heuristics_evaluation_set.txt
    rows: 30000
    download:
      url: https://raw.githubusercontent.com/tommccoy1/hans/7299f6f657089ce06a0f98e7e81f8d0f5b7741ce/heuristics_evaluation_set.txt
      sha256: c55b62feef9913070e88f38938dc2492018c945ac81f70139346472494124e79
