"""Training steps of each newer family beside Trainer, at a published model's sizes."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import mnli
from harness import Comparison, Options, google_benchmark, note, python_script

GIGABYTE = 1e9
SMOL = "HuggingFaceTB/SmolLM2-135M"
# Trainer's batches are padded with 0, where a decoder's classifier looks for the end of a row.
PADDED: dict[str, object] = {"pad_token_id": 0}


@dataclass(frozen=True)
class Case:
    model: str
    steps: int = 2
    changes: dict[str, object] = field(default_factory=dict)
    lora_rank: int = 0


CASES = {
    "XLM-R base": Case("FacebookAI/xlm-roberta-base"),
    "MPNet base": Case("sentence-transformers/all-mpnet-base-v2"),
    "DeBERTa-v3 xsmall": Case("cross-encoder/nli-deberta-v3-xsmall", steps=3),
    "ModernBERT base": Case("answerdotai/ModernBERT-base"),
    "SmolLM2-135M": Case(SMOL, changes=PADDED),
    "SmolLM2-135M with LoRA": Case(SMOL, changes=PADDED, lora_rank=8),
    "Qwen3 of that size": Case(SMOL, changes=PADDED | {"model_type": "qwen3", "head_dim": 64}),
}


def run(options: Options) -> Iterator[Comparison]:
    rows = [replace(row, types=[0] * len(row.ids)) for row in mnli.shuffled_rows(options)]
    path, threads = options.scratch / "shuffled.txt", options.threads
    for name, case in CASES.items():
        config = json.loads((mnli.tokenizer_folder(case.model) / "config.json").read_text())
        (options.scratch / "config.json").write_text(json.dumps(config | case.changes))
        mnli.write_batches(path, mnli.in_batches(rows), case.steps)
        arguments = (path, threads, options.scratch, case.lora_rank)
        theirs = python_script("hugging_face.py", "train", *arguments, threads=threads)
        (ours,) = google_benchmark("engine_benchmark", *arguments, threads=threads, only="train")
        rates = (ours["items_per_second"], theirs["items_per_second"])
        note(f"training {name}: {rates[0]:.2f} and {rates[1]:.2f} examples/s")
        yield Comparison(f"Training {name}", "examples/s", *rates, "Trainer", at_least=2)
        memory = (ours["peak_bytes"] / GIGABYTE, theirs["peak_bytes"] / GIGABYTE)
        yield Comparison(f"Peak memory, {name}", "GB", *memory, "Trainer", at_most=1)
