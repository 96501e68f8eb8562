# Conneau et al. 2020; 100 languages and 560M parameters.
hub: FacebookAI/xlm-roberta-large
