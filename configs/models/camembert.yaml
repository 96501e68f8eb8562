# Martin et al. 2020; French, 110M parameters.
hub: almanach/camembert-base
