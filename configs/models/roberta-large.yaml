# Liu et al. 2019; 355M parameters.
hub: roberta-large
