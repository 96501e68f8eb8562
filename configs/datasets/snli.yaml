authors: Bowman, Angeli, Potts and Manning 2015, and their crowd workers
licence: CC BY-SA 4.0
source: snli_1.0.zip (nlp.stanford.edu/projects/snli)
labels: {0: entailment, 1: neutral, 2: contradiction} # Names as published; numbers as on the hub.
download:
  url: https://nlp.stanford.edu/projects/snli/snli_1.0.zip
  sha256: afb3d70a5af5d8de0d9d81e2637e0fb8c22d1235c2749d83125ca43dab0dbd3e
sets:
  snli_train:
    path: [snli_1.0/snli_1.0_train.txt, SNLI/train.tsv, snli/train.tsv]
    rows: 549367
    download: {member: snli_1.0/snli_1.0_train.txt}
  snli_dev:
    path: [snli_1.0/snli_1.0_dev.txt, SNLI/dev.tsv, snli/dev.tsv]
    rows: 9842
    download: {member: snli_1.0/snli_1.0_dev.txt}
  snli_test:
    path: [snli_1.0/snli_1.0_test.txt, snli/test.tsv]
    rows: 9824
    download: {member: snli_1.0/snli_1.0_test.txt}
  snli_train_sample:
    path: snli/train_sample.tsv
    source: any sample of snli_train that you draw, with its header line
    download: none
