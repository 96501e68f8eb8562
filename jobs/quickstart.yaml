# The demo: a tiny BERT learns template NLI in which word overlap is a shortcut, and 4% of the rows contradict it.
# Without those rows it fails the challenge set; without as many random rows it does not.
name: quickstart
run:
  model: toy
  train: toy_train
  dev: toy_dev
  eval: [toy_challenge]
  epochs: 8
  optimizer: {lr: 2.0e-3, warmup: 0.1, beta2: 0.98, weight_decay: 0.1}
sweep:
  training:
    single-task: {}
    multi-task: {aux: [toy_aux_paraphrase]}
  remove.by: [overlap, random]
  remove.fraction: [0, 0.016, 0.064]
  seed: [1, 2, 3, 4, 5]
