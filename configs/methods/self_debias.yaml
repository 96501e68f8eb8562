# Utama, Moosavi and Gurevych 2020, "Towards Debiasing NLU Models from Unknown Biases", as their command for MNLI has it.
stages:
  shallow:
    epochs: 5
    subsample: {count: 2000, cap: 25%, from: none} # The cap is ours: on a small set, it must not see every row.
run:
  objective: {loss: reweight, bias: shallow}
defaults:
  objective.anneal: 0.8
