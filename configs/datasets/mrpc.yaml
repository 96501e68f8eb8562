authors: Dolan and Brockett 2005, and their annotators
licence: Microsoft Research licence terms
source: >-
  GLUE's MRPC (gluebenchmark.com/tasks), which is not published as files. The pairs of
  dl.fbaipublicfiles.com/senteval/senteval_data/msr_paraphrase_train.txt whose ids are in
  dl.fbaipublicfiles.com/glue/data/mrpc_dev_ids.tsv are dev.tsv, and the others train.tsv
labels: {0: not_equivalent, 1: equivalent}
sets:
  mrpc_train: {path: [MRPC/train.tsv, mrpc/train.tsv], rows: 3668}
  mrpc_dev: {path: [MRPC/dev.tsv, mrpc/dev.tsv], rows: 408}
  # The corpus's own file, which has the labels that GLUE's test.tsv lacks.
  mrpc_test:
    path: [MRPC/msr_paraphrase_test.txt, mrpc/msr_paraphrase_test.txt]
    rows: 1725
    source: the Microsoft Research Paraphrase Corpus
    download:
      url: https://dl.fbaipublicfiles.com/senteval/senteval_data/msr_paraphrase_test.txt
      sha256: a04e271090879aaba6423d65b94950c089298587d9c084bf9cd7439bd785f784
