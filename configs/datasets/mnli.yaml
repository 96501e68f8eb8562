# A set's paths are tried in order, under --data, each also with ".gz". `rows` is the official count.
authors: Williams, Nangia and Bowman 2018, and their crowd workers
licence: OANC licence for most genres; fiction CC BY-SA 3.0, CC BY 3.0 or US public domain
source: GLUE's MNLI.zip (gluebenchmark.com/tasks) or multinli_1.0.zip (cims.nyu.edu/~sbowman/multinli)
labels: {0: entailment, 1: neutral, 2: contradiction} # Names as published; numbers as on the hub.
sets:
  mnli_train:
    path: [MNLI/train.tsv, multinli_1.0/multinli_1.0_train.txt, mnli/train.tsv]
    rows: 392702
  mnli_dev_matched:
    path: [MNLI/dev_matched.tsv, multinli_1.0/multinli_1.0_dev_matched.txt, mnli/dev_matched.tsv]
    rows: 9815
  mnli_dev_mismatched:
    path: [MNLI/dev_mismatched.tsv, multinli_1.0/multinli_1.0_dev_mismatched.txt, mnli/dev_mismatched.tsv]
    rows: 9832
  mnli_train_sample:
    path: mnli/train_sample.tsv
    source: any sample of MNLI's training set
  mnli_train_contradicting:
    path: [hans/mnli_contradicting_examples, mnli/train_contradicting_examples.tsv]
    header: [premise, hypothesis, label]
    rows: 261
    source: github.com/tommccoy1/hans
