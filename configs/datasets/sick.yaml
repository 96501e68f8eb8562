authors: Marelli, Menini, Baroni, Bentivogli, Bernardi and Zamparelli 2014, and their crowd workers
licence: CC BY-NC-SA 3.0
source: SemEval-2014 task 1 (alt.qcri.org/semeval2014/task1)
labels: [entailment, neutral, contradiction]
sets:
  sick_train: {path: [SICK/SICK_train.txt, sick/SICK_train.txt], rows: 4500}
  sick_dev: {path: [SICK/SICK_trial.txt, sick/SICK_trial.txt], rows: 500}
  sick_test: {path: [SICK/SICK_test_annotated.txt, sick/SICK_test_annotated.txt], rows: 4927}
