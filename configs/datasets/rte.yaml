authors: >-
  Dagan, Glickman and Magnini 2006; Bar-Haim et al. 2006; Giampiccolo et al. 2007; Bentivogli et al. 2009;
  GLUE's form by Wang et al. 2018
licence: not stated
source: GLUE's RTE.zip (gluebenchmark.com/tasks)
labels: {0: entailment, 1: not_entailment} # Names as published; numbers as on the hub, the reverse of WNLI's.
download:
  url: https://dl.fbaipublicfiles.com/glue/data/RTE.zip
  sha256: 6bf86de103ecd335f3441bd43574d23fef87ecc695977a63b82d5efb206556ee
sets:
  rte_train:
    path: [RTE/train.tsv, rte/train.tsv]
    rows: 2490
    download: {member: RTE/train.tsv}
  rte_dev:
    path: [RTE/dev.tsv, rte/dev.tsv]
    rows: 277
    download: {member: RTE/dev.tsv}
  rte_test:
    path: [RTE/test.tsv, rte/test.tsv]
    label: none
    rows: 3000
    download: {member: RTE/test.tsv}
