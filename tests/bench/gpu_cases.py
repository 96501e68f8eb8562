"""The models, at their published sizes, that are timed on a GPU and counted on the stand-in."""

import json
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

SIZES = ["vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"]
LONGEST = 128


def config(model_type: str, *sizes: int, **others: Any) -> dict[str, Any]:
    return {"model_type": model_type, **dict(zip(SIZES, sizes, strict=True)), **others}


@dataclass(frozen=True)
class Case:
    config: dict[str, Any]  # As in config.json.
    batch_size: int = 32
    lora: dict[str, Any] = field(default_factory=dict)  # As in a job.

    def arguments(self) -> list[str]:
        """For gpu_case.hpp."""
        values = self.config | {"batch_size": self.batch_size} | {f"lora.{key}": x for key, x in self.lora.items()}
        return [f"{key}={x if isinstance(x, str) else json.dumps(x)}" for key, x in values.items()]


DEBERTA_V3 = {
    "relative_attention": True,
    "share_att_key": True,
    "pos_att_type": "p2c|c2p",
    "position_buckets": 256,
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
}
QWEN2_7B = config("qwen2", 152064, 3584, 28, 28, 18944, num_key_value_heads=4)
CASES = {
    "bert-base": Case(config("bert", 30522, 768, 12, 12, 3072)),
    "roberta-large": Case(config("roberta", 50265, 1024, 24, 16, 4096, max_position_embeddings=514), batch_size=16),
    "modernbert-base": Case(config("modernbert", 50368, 768, 22, 12, 1152, classifier_pooling="mean")),
    "mpnet": Case(config("mpnet", 30527, 768, 12, 12, 3072, max_position_embeddings=514)),
    "deberta-v3-base": Case(config("deberta-v2", 128100, 768, 12, 12, 3072, **DEBERTA_V3)),
    "deberta-v3-large": Case(config("deberta-v2", 128100, 1024, 24, 16, 4096, **DEBERTA_V3)),
    "qwen2.5-0.5b-lora": Case(config("qwen2", 151936, 896, 24, 14, 4864, num_key_value_heads=2), lora={"rank": 8}),
    "qwen2-7b-lora": Case(QWEN2_7B, lora={"rank": 8}),
    "qwen2-7b-lora-all": Case(QWEN2_7B, lora={"rank": 16, "dropout": 0.05, "targets": "all-linear"}),
}
TOY = Case(config("roberta", 21000, 32, 2, 2, 64), batch_size=8)


def row_lengths(count: int) -> list[int]:
    """MNLI's: 39 tokens on average, and 88 for the longest of 32."""
    chance = random.Random(1)
    return [min(LONGEST, max(5, round(chance.gammavariate(4.3, 9.1)))) for _ in range(count)]


def write_rows(path: Path, lengths: list[int]) -> Path:
    """For rows.hpp. The tokens are drawn from 20,000, so that AdamW soon has as many embeddings to update."""
    chance = random.Random(2)
    tokens = [str(token) for token in range(1000, 21000)]
    lines = (f"{chance.randrange(3)} {n} {' '.join(chance.choices(tokens, k=n))}{' 0' * n}\n" for n in lengths)
    path.write_text("".join(lines))
    return path
