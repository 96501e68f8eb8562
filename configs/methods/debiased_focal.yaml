# Karimi Mahabadi, Belinkov and Henderson 2020, against a model that reads only the hypothesis.
# They train that model beside the main one; here it is trained first.
stages:
  blind: {input: text_b}
run:
  objective.loss: debiased_focal
defaults:
  objective.bias: blind
