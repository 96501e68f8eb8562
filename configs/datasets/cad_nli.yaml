# SNLI pairs in which a person changed the premise or the hypothesis to change the label.
authors: Kaushik, Hovy and Lipton 2020, and their crowd workers; original pairs from SNLI's
licence: Apache-2.0; the texts are from SNLI, which is CC BY-SA 4.0
source: the folder NLI of github.com/acmi-lab/counterfactually-augmented-data
labels: [entailment, neutral, contradiction]
quoting: csv
sets:
  # The original pairs with both kinds of revision.
  cad_nli_train:
    path: [cad/NLI/all_combined/train.tsv, challenge/cad_nli_all_combined_train.tsv]
    rows: 8330
    download:
      url: https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/all_combined/train.tsv
      sha256: b04c0e249b71949345afc20f8c31c355533a705a68805492f21cddc49d27234f
  cad_nli_hypothesis_dev:
    path: [cad/NLI/revised_hypothesis/dev.tsv, challenge/cad_nli_revised_hypothesis_dev.tsv]
    rows: 400
    download:
      url: https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/revised_hypothesis/dev.tsv
      sha256: 9111cba776aa125900e8c2bae73db86540398d735cfcf7f9f15d49bb5ec20d31
  cad_nli_hypothesis_test:
    path: [cad/NLI/revised_hypothesis/test.tsv, challenge/cad_nli_revised_hypothesis_test.tsv]
    rows: 800
    download:
      url: https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/revised_hypothesis/test.tsv
      sha256: eff28a3c8c4a99150a81b36ad1c4840a9ea91ad0f488e514b1c143d12a4032b5
  cad_nli_premise_dev:
    path: [cad/NLI/revised_premise/dev.tsv, challenge/cad_nli_revised_premise_dev.tsv]
    rows: 400
    download:
      url: https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/revised_premise/dev.tsv
      sha256: 71574ca354961e571c6d7008cbe1eabcc1c1e955a926db6d11a1cb9657cf5033
  cad_nli_premise_test:
    path: [cad/NLI/revised_premise/test.tsv, challenge/cad_nli_revised_premise_test.tsv]
    rows: 800
    download:
      url: https://raw.githubusercontent.com/acmi-lab/counterfactually-augmented-data/6f232a1d2a11462a30ce08fb4825b734ab30828e/NLI/revised_premise/test.tsv
      sha256: 808f4689dcfe71da62bc9395260fe45dd6f3771f0d867783dff913cb8d2fe7aa
