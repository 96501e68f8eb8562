authors: Iyer, Dandekar and Csernai 2017 (Quora), and Quora's users
licence: Quora's terms of service, non-commercial
source: GLUE's QQP-clean.zip (gluebenchmark.com/tasks)
labels: {0: not_duplicate, 1: duplicate}
sets:
  qqp_train: {path: [QQP/train.tsv, qqp/train.tsv], rows: 363846}
  qqp_dev: {path: [QQP/dev.tsv, qqp/dev.tsv], rows: 40430}
  qqp_train_sample: {path: qqp/train_sample.tsv, source: any sample of GLUE's QQP training set}
  qqp_release_sample: {path: qqp/release_sample.tsv, source: any sample of Quora's release}
