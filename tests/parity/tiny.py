"""Small random checkpoints, written by transformers, and batches for them."""

import random

import pytest
import torch
import transformers
from parity.reference import Batch

FAMILIES = ["bert", "roberta"]
VOCABULARY = 300

both_families = pytest.mark.parametrize("family", FAMILIES)


def tiny_model(family, kind=transformers.AutoModelForSequenceClassification, **changes):
    """Biases and LayerNorm are moved off 0 and 1, where a mistake in them would not show."""
    settings = {
        "vocab_size": VOCABULARY,
        "hidden_size": 48,
        "num_hidden_layers": 3,
        "num_attention_heads": 4,
        "intermediate_size": 100,
        "max_position_embeddings": 64,
        "type_vocab_size": 2 if family == "bert" else 1,
        "layer_norm_eps": 1e-12 if family == "bert" else 1e-5,
        "initializer_range": 0.1,
        "hidden_dropout_prob": 0.0,
        "attention_probs_dropout_prob": 0.0,
        "num_labels": 3,
    }
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(1)
        model = kind.from_config(transformers.AutoConfig.for_model(family, **settings | changes))
        for value in model.parameters():
            if value.dim() == 1:
                value += 0.1 * torch.randn_like(value)
    return model


def random_batch(family, seed, rows=8, head=0, classes=3):
    """Most words are absent from any one batch, and the padding token is sometimes part of the text."""
    draw = random.Random(seed)
    lengths = [draw.randint(3, 40) for _ in range(rows)]
    words = [[draw.randrange(draw.choice([10, VOCABULARY])) for _ in range(length)] for length in lengths]
    types = [[int(family == "bert" and 2 * i > length) for i in range(length)] for length in lengths]
    return Batch(words, types, [row[1] % classes for row in words], head)
