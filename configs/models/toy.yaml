# A tiny BERT with random weights that knows only the words of the toy datasets. Needs no network.
folder: toy
pretrained: false
