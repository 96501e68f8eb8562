# Warner et al. 2024; 395M parameters.
hub: answerdotai/ModernBERT-large
