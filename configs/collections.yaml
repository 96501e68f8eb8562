# Names for several datasets, for lists such as `eval`. A job takes those that are at hand, and `fetch` gets all.
nli_challenges:
  [hans_eval, med, monli_negated_test, breaking_nli, cad_nli_hypothesis_dev, anli_r1_test, anli_r2_test, anli_r3_test,
   scitail_test, stress_antonym, stress_negation, stress_overlap, stress_length, stress_spelling, stress_numerical]
