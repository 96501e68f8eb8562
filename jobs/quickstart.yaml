# The demo: a tiny BERT learns template NLI in which word overlap is a shortcut. Without the few rows that contradict
# the shortcut it fails the challenge set; without as many random rows it does not.
name: quickstart
run:
  model: toy
  train: toy_train
  dev: toy_dev
  eval: [toy_challenge]
  epochs: 8
  optimizer: {lr: 2.0e-3, warmup: 0.1}
sweep:
  seed: [1, 2, 3, 4, 5]
  remove.by: [overlap, random]
  remove.fraction: [0, 0.016, 0.064]
