authors: >-
  Dagan, Glickman and Magnini 2006; Bar-Haim et al. 2006; Giampiccolo et al. 2007; Bentivogli et al. 2009;
  GLUE's form by Wang et al. 2018
licence: not stated
source: GLUE's RTE.zip (gluebenchmark.com/tasks)
labels: {0: entailment, 1: not_entailment} # Names as published; numbers as on the hub, the reverse of WNLI's.
sets:
  rte_train: {path: [RTE/train.tsv, rte/train.tsv], rows: 2490}
  rte_dev: {path: [RTE/dev.tsv, rte/dev.tsv], rows: 277}
  rte_test: {path: [RTE/test.tsv, rte/test.tsv], label: none, rows: 3000}
