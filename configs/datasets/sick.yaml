authors: Marelli, Menini, Baroni, Bentivogli, Bernardi and Zamparelli 2014, and their crowd workers
licence: CC BY-NC-SA 3.0
source: SemEval-2014 task 1 (alt.qcri.org/semeval2014/task1)
labels: [entailment, neutral, contradiction]
sets:
  sick_train:
    path: [SICK/SICK_train.txt, sick/SICK_train.txt]
    rows: 4500
    download:
      url: https://alt.qcri.org/semeval2014/task1/data/uploads/sick_train.zip
      sha256: 097295b8ad526d80cefc7a56444424d7f39020729e589618b4d40bb654195e1a
      member: SICK_train.txt
  sick_dev:
    path: [SICK/SICK_trial.txt, sick/SICK_trial.txt]
    rows: 500
    download:
      url: https://alt.qcri.org/semeval2014/task1/data/uploads/sick_trial.zip
      sha256: 8a81f25e2807f64a9419218cf4bca1eca86f2b74de03b1311cad6e3262a15e94
      member: SICK_trial.txt
  sick_test:
    path: [SICK/SICK_test_annotated.txt, sick/SICK_test_annotated.txt]
    rows: 4927
    download:
      url: https://alt.qcri.org/semeval2014/task1/data/uploads/sick_test_annotated.zip
      sha256: 8a44227bb1f9d7249c0ac10cac54c5a6cc579195982b7f33fb0e3ebf5226b594
      member: SICK_test_annotated.txt
