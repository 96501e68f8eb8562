# Song et al. 2020; 110M parameters.
hub: microsoft/mpnet-base
