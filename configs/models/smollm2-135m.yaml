# Allal et al. 2025; a decoder of Llama's kind, small enough for a CPU.
hub: HuggingFaceTB/SmolLM2-135M
