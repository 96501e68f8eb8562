# Liu et al. 2019; 125M parameters.
hub: roberta-base
