authors: Glockner, Shwartz and Goldberg 2018, and their crowd workers
licence: CC BY-SA 4.0
source: breaking_nli_dataset.zip of github.com/BIU-NLP/Breaking_NLI
labels: [entailment, neutral, contradiction]
sets:
  breaking_nli:
    path: [breaking_nli/data/dataset.jsonl, challenge/breaking_nli.jsonl]
    rows: 8193
    download:
      url: https://raw.githubusercontent.com/BIU-NLP/Breaking_NLI/8a7658c1ce6b732f4e8af3b06560f1a13b8b18b0/breaking_nli_dataset.zip
      sha256: b209e8d4ab15bcd8a5fc76be1c70452e4e253a92eaccb1c66c0b1b973e445371
      member: data/dataset.jsonl
