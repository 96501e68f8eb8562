authors: Levesque, Davis and Morgenstern 2012; GLUE's form by Wang et al. 2018
licence: CC BY 4.0 (the Winograd schemas)
source: GLUE's WNLI.zip (gluebenchmark.com/tasks), or nyu-mll/glue on the hub
labels: {0: not_entailment, 1: entailment} # The reverse of RTE's numbers.
sets:
  wnli_train:
    path: [WNLI/train.parquet, WNLI/train.tsv, wnli/train.tsv]
    rows: 635
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/wnli/train-00000-of-00001.parquet
      sha256: 40f4c0c60db68addeda8e9cbe25e6344cd99d5bbb80125535994a9a3141ee0a9
  wnli_dev:
    path: [WNLI/dev.parquet, WNLI/dev.tsv, wnli/dev.tsv]
    rows: 71
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/wnli/validation-00000-of-00001.parquet
      sha256: 880037e45e03df868d5799ca21dc03f3a6378f0adf3c01c7bfc46b94fa61f1cb
  wnli_test:
    path: [WNLI/test.tsv, wnli/test.tsv]
    label: none
    rows: 146
    download:
      url: https://dl.fbaipublicfiles.com/glue/data/WNLI.zip
      sha256: ae0e8e4d16f4d46d4a0a566ec7ecceccfd3fbfaa4a7a4b4e02848c0f2561ac46
      member: WNLI/test.tsv
