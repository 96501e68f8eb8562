# Tu, Lalwani, Gella and He 2020, as the paper's text has it. Where the text is silent, the authors' code decides.
epochs: 20
batch_size: {default: 32, bert-large: 16, roberta-large: 16}
max_length: 128 # From the code.
optimizer:
  lr: 2.0e-5
  weight_decay: 0.01
  warmup: 0.1 # From the code, as are the next two.
  schedule: linear
  clip: 1.0
# The text says both "in turn" and "in proportion to size". We take the second.
multitask: {schedule: proportional}
