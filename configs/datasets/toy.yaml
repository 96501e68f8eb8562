# Generated from templates by configs/make_toy_data.py. These are the only data that come with the program.
authors: generated
sets:
  toy_train: toy/toy_train.tsv.gz
  toy_dev: toy/toy_dev.tsv.gz
  toy_challenge: toy/toy_challenge.tsv.gz
  toy_aux_nli: toy/toy_aux_nli.tsv.gz
  toy_aux_paraphrase:
    path: toy/toy_aux_paraphrase.tsv.gz
    labels: {0: not_paraphrase, 1: paraphrase}
