authors: Rajpurkar, Zhang, Lopyrev and Liang 2016, and their crowd workers; GLUE's form by Wang et al. 2018
licence: CC BY-SA 4.0, as SQuAD
source: GLUE's QNLIv2.zip (gluebenchmark.com/tasks)
labels: {0: entailment, 1: not_entailment} # Names as published; numbers as on the hub.
quoting: none
download:
  url: https://dl.fbaipublicfiles.com/glue/data/QNLIv2.zip
  sha256: e634e78627a29adaecd4f955359b22bf5e70f2cbd93b493f2d624138a0c0e5f5
sets:
  qnli_train:
    path: [QNLI/train.tsv, qnli/train.tsv]
    rows: 104743
    download: {member: QNLI/train.tsv}
  qnli_dev:
    path: [QNLI/dev.tsv, qnli/dev.tsv]
    rows: 5463
    download: {member: QNLI/dev.tsv}
