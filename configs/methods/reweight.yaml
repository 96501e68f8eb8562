# Clark, Yatskar and Zettlemoyer 2019. Their bias model also has three features from word vectors.
run:
  objective.loss: reweight
defaults:
  objective.bias: balanced_overlap
