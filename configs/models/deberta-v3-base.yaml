# He et al. 2023; 184M parameters.
hub: microsoft/deberta-v3-base
