authors: Bowman, Angeli, Potts and Manning 2015, and their crowd workers
licence: CC BY-SA 4.0
source: snli_1.0.zip (nlp.stanford.edu/projects/snli)
labels: {0: entailment, 1: neutral, 2: contradiction} # Names as published; numbers as on the hub.
sets:
  snli_train: {path: [SNLI/train.tsv, snli_1.0/snli_1.0_train.txt, snli/train.tsv], rows: 549367}
  snli_dev: {path: [SNLI/dev.tsv, snli_1.0/snli_1.0_dev.txt, snli/dev.tsv], rows: 9842}
  snli_test: {path: [snli_1.0/snli_1.0_test.txt, snli/test.tsv], rows: 9824}
  snli_train_sample: {path: snli/train_sample.tsv, source: any sample of SNLI's training set}
