# A BERT of 6 layers and 23M parameters, small enough for a CPU.
hub: sentence-transformers/all-MiniLM-L6-v2
