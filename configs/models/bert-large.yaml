# Devlin et al. 2019; 340M parameters.
hub: bert-large-uncased
