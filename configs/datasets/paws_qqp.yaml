# The text may not be redistributed, so `fetch` rebuilds it. docs/hub.md says how the result is checked.
authors: Zhang, Baldridge and He 2019 (Google LLC), and their raters
licence: free for any purpose; the text is also under Quora's terms
source: Quora's Question Pairs release, and the PAWS-QQP index of github.com/google-research-datasets/paws
labels: {0: not_paraphrase, 1: paraphrase}
rebuild:
  questions:
    url: https://qim.fs.quoracdn.net/quora_duplicate_questions.tsv
    sha256: b3350dbb1d98db1f5abca85d736ba514bf4da253fae53939303d79fe921ec7c8
  punkt:
    url: https://raw.githubusercontent.com/nltk/nltk_data/550b6625bcef1f2abff2ff770a5a0d272c9c6b2a/packages/tokenizers/punkt_tab.zip
    sha256: e57f64187974277726a3417ca6f181ec5403676c717672eef6a748a7b20e0106
    member: punkt_tab/english
sets:
  paws_qqp_train:
    path: [paws_qqp/output/train.tsv, paws_qqp/train.tsv]
    rows: 11988
    rebuild:
      index:
        - url: https://web.archive.org/web/20250731054122id_/https://storage.googleapis.com/paws/english/paws_qqp.tar.gz
          member: paws_qqp/train.tsv
        - https://raw.githubusercontent.com/sethsagar/NLP-Project/b28e71725967bf984cbb588cef62e482bc503350/data/PAWS-QQP/paws_qqp/train.tsv
      fingerprints: paws_qqp_train.fingerprints
  paws_qqp_eval:
    path: [paws_qqp/output/dev_and_test.tsv, paws_qqp/dev_and_test.tsv]
    rows: 677
    rebuild:
      index:
        - url: https://web.archive.org/web/20250731054122id_/https://storage.googleapis.com/paws/english/paws_qqp.tar.gz
          member: paws_qqp/dev_and_test.tsv
        - https://raw.githubusercontent.com/sethsagar/NLP-Project/b28e71725967bf984cbb588cef62e482bc503350/data/PAWS-QQP/paws_qqp/dev_and_test.tsv
      sha256: 4cd621b3f1c0fa70d13992bfe928a868124444a226b1ce6386b2fc949aaad233
