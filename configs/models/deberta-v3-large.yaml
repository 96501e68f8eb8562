# He et al. 2023; 435M parameters.
hub: microsoft/deberta-v3-large
