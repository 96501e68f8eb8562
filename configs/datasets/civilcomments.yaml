# CivilComments-WILDS, as the loader of WILDS reads it: one file, and a comment is toxic if half of its raters say so.
authors: Borkan et al. 2019, and their crowd workers; the splits are those of Koh et al. 2021
licence: CC0 1.0
source: the dataset civilcomments of wilds.stanford.edu
path: [civilcomments_v1.0/all_data_with_identities.csv, civilcomments/all_data_with_identities.csv]
download:
  url: https://worksheets.codalab.org/rest/bundles/0x8cd3de0634154aeaad2ee6eb96723c6e/contents/blob/all_data_with_identities.csv
  sha256: 5fbf41b9903e6a8f78a3c2e5ea3a659621336538a48c1be8d051d50082b5af79
text_a: comment_text
text_b: none
label: toxicity
threshold: 0.5
labels: [non_toxic, toxic]
sets:
  civilcomments_train: {where: {split: train}, rows: 269038}
  civilcomments_dev: {where: {split: val}, rows: 45180}
  civilcomments_test: {where: {split: test}, rows: 133782}
