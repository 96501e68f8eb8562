# Tu, Lalwani, Gella and He 2020, as the authors' code and scripts have it.
epochs: 10
batch_size: {default: 32, bert-large: 16, roberta-large: 16} # From the text.
max_length: 128
optimizer:
  lr: 2.0e-5
  weight_decay: 0.01
  decay_all: true
  bias_correction: false
  eps: 1.0e-6
  warmup: 0.1
  schedule: linear
  clip: 1.0
multitask: {schedule: paired}
