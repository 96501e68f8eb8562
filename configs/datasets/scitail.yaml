# The release has each split in four forms. Those in snli_format are JSON lines, and have parses.
authors: Khot, Sabharwal and Clark 2018, and their crowd workers
licence: Apache-2.0
source: SciTailV1.1.zip (allenai.org/data/scitail)
# Its neutral means only "not entailed". The forms spell the other label in two ways.
labels: {entailment: entailment, entails: entailment, neutral: not_entailment}
download:
  url: https://ai2-public-datasets.s3.amazonaws.com/scitail/SciTailV1.1.zip
  sha256: 3fccd37350a94ca280b75998568df85fc2fc62843a3198d644fcbf858e6943d5
sets:
  scitail_train:
    path: SciTailV1.1/snli_format/scitail_1.0_train.txt
    rows: 23596
    download: {member: SciTailV1.1/snli_format/scitail_1.0_train.txt}
  scitail_dev:
    path: SciTailV1.1/snli_format/scitail_1.0_dev.txt
    rows: 1304
    download: {member: SciTailV1.1/snli_format/scitail_1.0_dev.txt}
  scitail_test:
    path: SciTailV1.1/snli_format/scitail_1.0_test.txt
    rows: 2126
    download: {member: SciTailV1.1/snli_format/scitail_1.0_test.txt}
