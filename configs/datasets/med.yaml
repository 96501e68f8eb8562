authors: Yanaka, Mineshima, Bekki, Inui, Sekine, Abzianidze and Bos 2019, and their crowd workers
licence: CC BY-SA 4.0
source: github.com/verypluming/MED
labels: {entailment: entailment, neutral: not_entailment} # Its neutral includes contradictions.
sets:
  med:
    path: [MED/MED.tsv, challenge/MED.tsv]
    rows: 5382
    download:
      url: https://raw.githubusercontent.com/verypluming/MED/860ba36ce95ecba9f1ebe348d3d8cf1b3cba435a/MED.tsv
      sha256: 644d4ffc16fffabb42ab3b7b087074794cefe4c434c7f852b998f209f295d74a
