authors: Schuster, Shah, Yeo, Filizzola, Santus and Barzilay 2019; original claims from FEVER's annotators
licence: CC BY-SA 3.0 and Wikipedia's terms
source: version 0.1 in github.com/TalSchuster/FeverSymmetric
# No row is NOT ENOUGH INFO. It is listed so that a FEVER model meets all three classes by name, and that answer is
# always wrong; a head trained here has the same three. The task is `other`, as these are not NLI's label names.
# For a model with two classes, declare `labels: [SUPPORTS, REFUTES]`.
labels: [SUPPORTS, REFUTES, NOT ENOUGH INFO]
task: other
positive: SUPPORTS
text_a: evidence_sentence
text_b: claim
sets:
  fever_symmetric:
    path: [FeverSymmetric/symmetric_v0.1/fever_symmetric_generated.jsonl, challenge/fever_symmetric_generated.jsonl]
    rows: 717
    download:
      url: https://raw.githubusercontent.com/TalSchuster/FeverSymmetric/fa25d17e73ea0694edc78133ec654b9f32f6db73/symmetric_v0.1/fever_symmetric_generated.jsonl
      sha256: 83a4aac042192ebc159b4478dc5316f9e25094e41ddc97c3b1cea825ad2943eb
