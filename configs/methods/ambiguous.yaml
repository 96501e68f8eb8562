# Dataset Cartography (Swayamdipta et al. 2020): a new model on the third of the rows that the plain run wavers on most.
stages:
  first: {}
run:
  keep.stage: first
defaults:
  keep.rows: ambiguous
