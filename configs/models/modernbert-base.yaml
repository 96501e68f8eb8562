# Warner et al. 2024; 149M parameters.
hub: answerdotai/ModernBERT-base
