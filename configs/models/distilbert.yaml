# Sanh et al. 2019; 6 layers and 66M parameters.
hub: distilbert/distilbert-base-uncased
