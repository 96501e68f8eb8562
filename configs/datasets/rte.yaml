authors: >-
  Dagan, Glickman and Magnini 2006; Bar-Haim et al. 2006; Giampiccolo et al. 2007; Bentivogli et al. 2009;
  GLUE's form by Wang et al. 2018
licence: not stated
source: GLUE's RTE.zip (gluebenchmark.com/tasks), or nyu-mll/glue on the hub
labels: {0: entailment, 1: not_entailment} # Names as published; numbers as on the hub, the reverse of WNLI's.
sets:
  rte_train:
    path: [RTE/train.parquet, RTE/train.tsv, rte/train.tsv]
    rows: 2490
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/rte/train-00000-of-00001.parquet
      sha256: a6252ab17015d718f6de1effe0980f7b158df63e3d16207cd8bd396b608e5147
  rte_dev:
    path: [RTE/dev.parquet, RTE/dev.tsv, rte/dev.tsv]
    rows: 277
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/rte/validation-00000-of-00001.parquet
      sha256: fb2aa2e04f551133ba663617a15ae133dc22b0f6a969bc0629b5ea6003ee9cf8
  rte_test:
    path: [RTE/test.tsv, rte/test.tsv]
    label: none
    rows: 3000
    download:
      url: https://dl.fbaipublicfiles.com/glue/data/RTE.zip
      sha256: 6bf86de103ecd335f3441bd43574d23fef87ecc695977a63b82d5efb206556ee
      member: RTE/test.tsv
