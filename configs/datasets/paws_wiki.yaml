authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose
source: PAWS-Wiki Labeled (Final), github.com/google-research-datasets/paws; unpack it in paws_wiki/
labels: {0: not_paraphrase, 1: paraphrase}
download:
  url: https://storage.googleapis.com/paws/english/paws_wiki_labeled_final.tar.gz
  sha256: 1aad6cbb8a90b15563a0c154752c2b2c8e3bc5bdaa125172214d598bc76bc9fd
sets:
  paws_wiki_train:
    path: [paws_wiki/final/train.tsv, paws_wiki/train.tsv]
    rows: 49401
    download: {member: final/train.tsv}
  paws_wiki_dev:
    path: [paws_wiki/final/dev.tsv, paws_wiki/dev.tsv]
    rows: 8000
    download: {member: final/dev.tsv}
  paws_wiki_test:
    path: [paws_wiki/final/test.tsv, paws_wiki/test.tsv]
    rows: 8000
    download: {member: final/test.tsv}
