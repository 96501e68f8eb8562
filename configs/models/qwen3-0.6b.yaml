# Qwen Team 2025; a decoder of 596M parameters, before any instruction tuning.
hub: Qwen/Qwen3-0.6B-Base
