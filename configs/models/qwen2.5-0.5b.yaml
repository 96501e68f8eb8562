# Qwen Team 2024; a decoder of 494M parameters.
hub: Qwen/Qwen2.5-0.5B
