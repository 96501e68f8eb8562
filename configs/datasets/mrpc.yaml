authors: Dolan and Brockett 2005, and their annotators
licence: Microsoft Research licence terms
source: GLUE's MRPC (gluebenchmark.com/tasks)
labels: {0: not_equivalent, 1: equivalent}
sets:
  mrpc_train: {path: [MRPC/train.tsv, mrpc/train.tsv], rows: 3668}
  mrpc_dev: {path: [MRPC/dev.tsv, mrpc/dev.tsv], rows: 408}
  # The corpus's own file, which has the labels that GLUE's test.tsv lacks.
  mrpc_test: {path: [MRPC/msr_paraphrase_test.txt, mrpc/msr_paraphrase_test.txt], rows: 1725}
