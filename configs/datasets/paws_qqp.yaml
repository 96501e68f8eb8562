authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose; the text is also under Quora's terms
source: github.com/google-research-datasets/paws, whose qqp_generate_data.py makes the text from Quora's release
labels: {0: not_paraphrase, 1: paraphrase}
sets:
  paws_qqp_train: {path: [paws_qqp/output/train.tsv, paws_qqp/train.tsv], rows: 11988}
  paws_qqp_eval: {path: [paws_qqp/output/dev_and_test.tsv, paws_qqp/dev_and_test.tsv], rows: 677}
