authors: Dolan and Brockett 2005, and their annotators
licence: Microsoft Research licence terms
source: GLUE's split of MRPC, in nyu-mll/glue on the hub
labels: {0: not_equivalent, 1: equivalent}
sets:
  mrpc_train:
    path: [MRPC/train.parquet, MRPC/train.tsv, mrpc/train.tsv]
    rows: 3668
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/mrpc/train-00000-of-00001.parquet
      sha256: 61fd41301e0e244b0420c4350a170c8e7cf64740335fc875a4af2d79af0df0af
  mrpc_dev:
    path: [MRPC/dev.parquet, MRPC/dev.tsv, mrpc/dev.tsv]
    rows: 408
    download:
      url: https://huggingface.co/datasets/nyu-mll/glue/resolve/bcdcba79d07bc864c1c254ccfcedcce55bcc9a8c/mrpc/validation-00000-of-00001.parquet
      sha256: 33c007dbf5bfa8463d87a13e6226df8c0fcf2596c2cd39d0f3bb79754e00f50f
  # The corpus's own file, which has the labels that GLUE's test.tsv lacks.
  mrpc_test:
    path: [MRPC/msr_paraphrase_test.txt, mrpc/msr_paraphrase_test.txt]
    rows: 1725
    source: the Microsoft Research Paraphrase Corpus
    download:
      url: https://dl.fbaipublicfiles.com/senteval/senteval_data/msr_paraphrase_test.txt
      sha256: a04e271090879aaba6423d65b94950c089298587d9c084bf9cd7439bd785f784
