authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose
source: PAWS-Wiki Labeled (Final), github.com/google-research-datasets/paws; unpack it in paws_wiki/
labels: {0: not_paraphrase, 1: paraphrase}
sets:
  paws_wiki_train: {path: [paws_wiki/final/train.tsv, paws_wiki/train.tsv], rows: 49401}
  paws_wiki_dev: {path: [paws_wiki/final/dev.tsv, paws_wiki/dev.tsv], rows: 8000}
  paws_wiki_test: {path: [paws_wiki/final/test.tsv, paws_wiki/test.tsv], rows: 8000}
