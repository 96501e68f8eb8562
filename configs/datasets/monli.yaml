authors: Geiger, Richardson and Potts 2020; sentences from SNLI's crowd workers
licence: not stated
source: github.com/atticusg/MoNLI
labels: {entailment: entailment, neutral: not_entailment} # Its neutral means only "not entailed".
sets:
  monli_negated_train:
    path: [MoNLI/nmonli_train.jsonl, challenge/nmonli_train.jsonl]
    rows: 1002
    download:
      url: https://raw.githubusercontent.com/atticusg/MoNLI/5bf388ad669a28500c1d46dba3b7d665d62b0536/nmonli_train.jsonl
      sha256: c6fd6766fd21d6fb89337ddd821bd39f0c7a6004b141f89aca4f8c2bf9d27fe5
  monli_negated_test:
    path: [MoNLI/nmonli_test.jsonl, challenge/nmonli_test.jsonl]
    rows: 200
    download:
      url: https://raw.githubusercontent.com/atticusg/MoNLI/5bf388ad669a28500c1d46dba3b7d665d62b0536/nmonli_test.jsonl
      sha256: f7bdb98d2e16b19aaa436b4d2165afab2420a776ed6f19f6ed12f14448be8ff3
  monli_positive:
    path: [MoNLI/pmonli.jsonl, challenge/pmonli.jsonl]
    rows: 1476
    download:
      url: https://raw.githubusercontent.com/atticusg/MoNLI/5bf388ad669a28500c1d46dba3b7d665d62b0536/pmonli.jsonl
      sha256: a5b5d8e1c683c874ed3d68c0fffb74ba37010db4f2bcf0983f0d1a60e2faf72f
