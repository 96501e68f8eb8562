# The robustness table of any checkpoint that is fine-tuned for NLI. Nothing is trained:
#   sweepmap run nli-challenges --data data --set model=OWNER/NAME
name: nli-challenges
run:
  model: cross-encoder/nli-MiniLM2-L6-H768
  epochs: 0
  eval: [nli_challenges]
report:
  - table: robustness
    title: The NLI challenge sets
    metric: [accuracy, summed_accuracy, ece]
    rows: dataset
    interval: bootstrap
