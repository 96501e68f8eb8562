# A set's paths are tried in order, under --data, each also with ".gz". `rows` is the official count.
# A download goes to the first path. docs/hub.md says where the addresses and checksums are from.
authors: Williams, Nangia and Bowman 2018, and their crowd workers
licence: OANC licence for most genres; fiction CC BY-SA 3.0, CC BY 3.0 or US public domain
source: GLUE's MNLI.zip (gluebenchmark.com/tasks) or multinli_1.0.zip (cims.nyu.edu/~sbowman/multinli)
labels: {0: entailment, 1: neutral, 2: contradiction} # Names as published; numbers as on the hub.
download:
  url: https://dl.fbaipublicfiles.com/glue/data/MNLI.zip
  sha256: e7c1d896d26ed6caf700110645df426cc2d8ebf02a5ab743d5a5c68ac1c83633
sets:
  mnli_train:
    path: [MNLI/train.tsv, multinli_1.0/multinli_1.0_train.txt, mnli/train.tsv]
    rows: 392702
    download: {member: MNLI/train.tsv}
  mnli_dev_matched:
    path: [MNLI/dev_matched.tsv, multinli_1.0/multinli_1.0_dev_matched.txt, mnli/dev_matched.tsv]
    rows: 9815
    download: {member: MNLI/dev_matched.tsv}
  mnli_dev_mismatched:
    path: [MNLI/dev_mismatched.tsv, multinli_1.0/multinli_1.0_dev_mismatched.txt, mnli/dev_mismatched.tsv]
    rows: 9832
    download: {member: MNLI/dev_mismatched.tsv}
  mnli_train_sample:
    path: mnli/train_sample.tsv
    source: any sample of mnli_train that you draw, with its header line
    download: none
  mnli_train_contradicting:
    path: [hans/mnli_contradicting_examples, mnli/train_contradicting_examples.tsv]
    header: [premise, hypothesis, label]
    rows: 261
    source: the file mnli_contradicting_examples of github.com/tommccoy1/hans
    download:
      url: https://raw.githubusercontent.com/tommccoy1/hans/0e52769572ab97da1b919baf222f355bdf481d88/mnli_contradicting_examples
      sha256: 6bb2dd7cb1f9640e53f1c75b76fef32ed392c4643f6c698292d735cc9ae4e940
      member: none
