# Utama, Moosavi and Gurevych 2020, "Mind the Trade-off". The teacher is the plain run.
stages:
  teacher: {}
run:
  objective.loss: confidence_regularization
defaults:
  objective: {teacher: teacher, bias: balanced_overlap}
