authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose
source: PAWS-Wiki Labeled (Final), in google-research-datasets/paws on the hub
labels: {0: not_paraphrase, 1: paraphrase}
sets:
  paws_wiki_train:
    path: [paws_wiki/final/train.parquet, paws_wiki/final/train.tsv, paws_wiki/train.tsv]
    rows: 49401
    download:
      url: https://huggingface.co/datasets/google-research-datasets/paws/resolve/161ece9501cf0a11f3e48bd356eaa82de46d6a09/labeled_final/train-00000-of-00001.parquet
      sha256: 8dc9ad3e5f30ad9a86b290fe236d528ef23a5751fec9a35d99cbacf68ba277cf
  paws_wiki_dev:
    path: [paws_wiki/final/dev.parquet, paws_wiki/final/dev.tsv, paws_wiki/dev.tsv]
    rows: 8000
    download:
      url: https://huggingface.co/datasets/google-research-datasets/paws/resolve/161ece9501cf0a11f3e48bd356eaa82de46d6a09/labeled_final/validation-00000-of-00001.parquet
      sha256: 7760d829453764ba342a6f562809a8ed21c2c3eec3fd9ffa544089f145d42f6d
  paws_wiki_test:
    path: [paws_wiki/final/test.parquet, paws_wiki/final/test.tsv, paws_wiki/test.tsv]
    rows: 8000
    download:
      url: https://huggingface.co/datasets/google-research-datasets/paws/resolve/161ece9501cf0a11f3e48bd356eaa82de46d6a09/labeled_final/test-00000-of-00001.parquet
      sha256: ae342ff12bb84b84b95f468abf5db6cb7c7bd578271299fe9c99be75b8132f4d
