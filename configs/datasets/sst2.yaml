authors: >-
  Socher, Perelygin, Wu, Chuang, Manning, Ng and Potts 2013, and their crowd workers;
  GLUE's form by Wang et al. 2018
licence: not stated
source: GLUE's SST-2.zip (gluebenchmark.com/tasks)
labels: {0: negative, 1: positive}
quoting: none
download:
  url: https://dl.fbaipublicfiles.com/glue/data/SST-2.zip
  sha256: d67e16fb55739c1b32cdce9877596db1c127dc322d93c082281f64057c16deaa
sets:
  sst2_train:
    path: [SST-2/train.tsv, sst2/train.tsv]
    rows: 67349
    download: {member: SST-2/train.tsv}
  sst2_dev:
    path: [SST-2/dev.tsv, sst2/dev.tsv]
    rows: 872
    download: {member: SST-2/dev.tsv}
