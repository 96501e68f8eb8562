authors: Iyer, Dandekar and Csernai 2017 (Quora), and Quora's users
licence: Quora's terms of service, non-commercial
source: GLUE's QQP-clean.zip (gluebenchmark.com/tasks)
labels: {0: not_duplicate, 1: duplicate}
quoting: none # GLUE's files have CSV's quotes, and everyone trains on them as text.
download:
  url: https://dl.fbaipublicfiles.com/glue/data/QQP-clean.zip
  sha256: 40e7c862c04eb26ee04b67fd900e76c45c6ba8e6d8fab4f8f1f8072a1a3fbae0
sets:
  qqp_train:
    path: [QQP/train.tsv, qqp/train.tsv]
    rows: 363846
    download: {member: QQP/train.tsv}
  qqp_dev:
    path: [QQP/dev.tsv, qqp/dev.tsv]
    rows: 40430
    download: {member: QQP/dev.tsv}
  qqp_train_sample:
    path: qqp/train_sample.tsv
    source: any sample of qqp_train that you draw, with its header line
    download: none
  qqp_release_sample:
    path: qqp/release_sample.tsv
    source: any sample of Quora's Question Pairs release that you draw, with its header line
    download: none
