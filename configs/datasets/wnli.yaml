authors: Levesque, Davis and Morgenstern 2012; GLUE's form by Wang et al. 2018
licence: CC BY 4.0 (the Winograd schemas)
source: GLUE's WNLI.zip (gluebenchmark.com/tasks)
labels: {0: not_entailment, 1: entailment} # The reverse of RTE's numbers.
sets:
  wnli_train: {path: [WNLI/train.tsv, wnli/train.tsv], rows: 635}
  wnli_dev: {path: [WNLI/dev.tsv, wnli/dev.tsv], rows: 71}
  wnli_test: {path: [WNLI/test.tsv, wnli/test.tsv], label: none, rows: 146}
