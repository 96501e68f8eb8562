# Conneau et al. 2020; 100 languages and 278M parameters.
hub: FacebookAI/xlm-roberta-base
