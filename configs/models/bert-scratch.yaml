# BERT-base's shape and tokenizer, with random weights.
hub: bert-base-uncased
pretrained: false
