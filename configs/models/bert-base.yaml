# Devlin et al. 2019; 110M parameters.
hub: bert-base-uncased
