authors: Levesque, Davis and Morgenstern 2012; GLUE's form by Wang et al. 2018
licence: CC BY 4.0 (the Winograd schemas)
source: GLUE's WNLI.zip (gluebenchmark.com/tasks)
labels: {0: not_entailment, 1: entailment} # The reverse of RTE's numbers.
download:
  url: https://dl.fbaipublicfiles.com/glue/data/WNLI.zip
  sha256: ae0e8e4d16f4d46d4a0a566ec7ecceccfd3fbfaa4a7a4b4e02848c0f2561ac46
sets:
  wnli_train:
    path: [WNLI/train.tsv, wnli/train.tsv]
    rows: 635
    download: {member: WNLI/train.tsv}
  wnli_dev:
    path: [WNLI/dev.tsv, wnli/dev.tsv]
    rows: 71
    download: {member: WNLI/dev.tsv}
  wnli_test:
    path: [WNLI/test.tsv, wnli/test.tsv]
    label: none
    rows: 146
    download: {member: WNLI/test.tsv}
