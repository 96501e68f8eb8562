authors: Nie, Williams, Dinan, Bansal, Weston and Kiela 2020, and their crowd workers
licence: CC BY-NC 4.0
source: anli_v1.0.zip (github.com/facebookresearch/anli)
labels: {"e": entailment, "n": neutral, "c": contradiction}
id: uid
download:
  url: https://dl.fbaipublicfiles.com/anli/anli_v1.0.zip
  sha256: e5c058f2bb4e6190b0651badca2c590e45db95248f8b28cde674615ee40820bf
sets:
  anli_r1_train:
    path: anli_v1.0/R1/train.jsonl
    rows: 16946
    download: {member: anli_v1.0/R1/train.jsonl}
  anli_r1_dev:
    path: anli_v1.0/R1/dev.jsonl
    rows: 1000
    download: {member: anli_v1.0/R1/dev.jsonl}
  anli_r1_test:
    path: anli_v1.0/R1/test.jsonl
    rows: 1000
    download: {member: anli_v1.0/R1/test.jsonl}
  anli_r2_train:
    path: anli_v1.0/R2/train.jsonl
    rows: 45460
    download: {member: anli_v1.0/R2/train.jsonl}
  anli_r2_dev:
    path: anli_v1.0/R2/dev.jsonl
    rows: 1000
    download: {member: anli_v1.0/R2/dev.jsonl}
  anli_r2_test:
    path: anli_v1.0/R2/test.jsonl
    rows: 1000
    download: {member: anli_v1.0/R2/test.jsonl}
  anli_r3_train:
    path: anli_v1.0/R3/train.jsonl
    rows: 100459
    download: {member: anli_v1.0/R3/train.jsonl}
  anli_r3_dev:
    path: anli_v1.0/R3/dev.jsonl
    rows: 1200
    download: {member: anli_v1.0/R3/dev.jsonl}
  anli_r3_test:
    path: anli_v1.0/R3/test.jsonl
    rows: 1200
    download: {member: anli_v1.0/R3/test.jsonl}
