# The versions made from MNLI's matched dev set. The numerical test is made from AQuA-RAT, and has only one version.
authors: Naik, Ravichander, Sadeh, Rose and Neubig 2018; original pairs from MNLI's crowd workers
licence: not stated
source: the archive linked from abhilasharavichander.github.io/NLI_StressTest
labels: [entailment, neutral, contradiction]
label: gold_label
sets:
  stress_antonym:
    path: [StressTests/Antonym/multinli_0.9_antonym_matched.jsonl,
      Stress Tests/Antonym/multinli_0.9_antonym_matched.jsonl]
    rows: 1561
  stress_negation:
    path: [StressTests/Negation/multinli_0.9_negation_matched.jsonl,
      Stress Tests/Negation/multinli_0.9_negation_matched.jsonl]
    rows: 9815
  stress_overlap:
    path: [StressTests/Word_Overlap/multinli_0.9_taut2_matched.jsonl,
      Stress Tests/Word_Overlap/multinli_0.9_taut2_matched.jsonl]
    rows: 9815
  stress_length:
    path: [StressTests/Length_Mismatch/multinli_0.9_length_mismatch_matched.jsonl,
      Stress Tests/Length_Mismatch/multinli_0.9_length_mismatch_matched.jsonl]
    rows: 9815
  # Of the four spelling files, the one that the authors' eval.py reports: letters swapped in a content word.
  stress_spelling:
    path: [StressTests/Spelling_Error/multinli_0.9_dev_gram_contentword_swap_perturbed_matched.jsonl,
      Stress Tests/Spelling_Error/multinli_0.9_dev_gram_contentword_swap_perturbed_matched.jsonl]
    rows: 8243
  stress_numerical:
    path: [StressTests/Numerical_Reasoning/multinli_0.9_quant_hard.jsonl,
      Stress Tests/Numerical_Reasoning/multinli_0.9_quant_hard.jsonl]
    rows: 7596
