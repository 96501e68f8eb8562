authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose; the text is also under Quora's terms
source: >-
  Quora's terms keep PAWS-QQP from being redistributed. Get Quora's Question Pairs release and the PAWS-QQP index
  (storage.googleapis.com/paws/english/paws_qqp.tar.gz). Then run qqp_generate_data.py of
  github.com/google-research-datasets/paws, with NLTK 3.2.5, on the index's train.tsv and dev_and_test.tsv, and write
  the results under the same names to paws_qqp/output/ in the data folder
labels: {0: not_paraphrase, 1: paraphrase}
sets:
  paws_qqp_train: {path: [paws_qqp/output/train.tsv, paws_qqp/train.tsv], rows: 11988}
  paws_qqp_eval: {path: [paws_qqp/output/dev_and_test.tsv, paws_qqp/dev_and_test.tsv], rows: 677}
