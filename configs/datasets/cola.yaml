authors: Warstadt, Singh and Bowman 2018, and the linguists whose examples and judgements they collected
licence: not stated; the sentences are from published books and articles
source: GLUE's CoLA.zip (gluebenchmark.com/tasks)
labels: {0: unacceptable, 1: acceptable}
header: [publication, label, mark, sentence] # The mark is the linguist's own, such as * or ??.
quoting: none
download:
  url: https://dl.fbaipublicfiles.com/glue/data/CoLA.zip
  sha256: f212fcd832b8f7b435fb991f101abf89f96b933ab400603bf198960dfc32cbff
sets:
  cola_train:
    path: [CoLA/train.tsv, cola/train.tsv]
    rows: 8551
    download: {member: CoLA/train.tsv}
  cola_dev:
    path: [CoLA/dev.tsv, cola/dev.tsv]
    rows: 1043
    download: {member: CoLA/dev.tsv}
