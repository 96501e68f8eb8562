"""engine_benchmark's work, on the same file of rows, done with transformers. Prints JSON."""

import argparse
import contextlib
import json
import re
import sys
import time
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

BATCH_SIZE = 32

Row = dict[str, list[int]]


def read_rows(path: Path, has_token_types: bool) -> list[Row]:
    rows = []
    for line in path.read_text().splitlines():
        label, length, *numbers = map(int, line.split())
        tokens = {"input_ids": numbers[:length], "attention_mask": [1] * length, "labels": [label]}
        rows.append(tokens | ({"token_type_ids": numbers[length:]} if has_token_types else {}))
    return rows


def pad_to_longest(rows: list[Row]) -> dict[str, Any]:
    batch = {key: torch.nn.utils.rnn.pad_sequence([torch.tensor(row[key]) for row in rows], True) for key in rows[0]}
    return batch | {"labels": batch["labels"].squeeze(1)}


def peak_bytes() -> int:
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def train(model: Any, rows: list[Row], scratch: Path) -> dict[str, float]:
    ends = []
    clock = transformers.TrainerCallback()
    clock.on_step_end = lambda *_, **__: ends.append(time.perf_counter())
    settings = transformers.TrainingArguments(
        output_dir=scratch,
        per_device_train_batch_size=BATCH_SIZE,
        num_train_epochs=1,
        learning_rate=2e-5,
        weight_decay=0.01,
        train_sampling_strategy="sequential",
        use_cpu=True,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    transformers.Trainer(model, settings, pad_to_longest, rows, callbacks=[clock]).train()
    return {"items_per_second": BATCH_SIZE * (len(ends) - 1) / (ends[-1] - ends[0]), "peak_bytes": peak_bytes()}


def evaluate(model: Any, rows: list[Row]) -> dict[str, float]:
    model.eval()
    ends = []
    with torch.inference_mode():
        for first in range(0, len(rows), BATCH_SIZE):
            model(**pad_to_longest(rows[first : first + BATCH_SIZE]) | {"labels": None})
            ends.append(time.perf_counter())
    return {"items_per_second": BATCH_SIZE * (len(ends) - 1) / (ends[-1] - ends[0])}


def sgemm_rate(size: int = 2048, count: int = 4) -> float:
    a, b = torch.randn(2, size, size)
    out = a @ b
    start = time.perf_counter()
    for _ in range(count):
        torch.mm(a, b, out=out)
    return 2 * size**3 * count / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["train", "evaluate"])
    parser.add_argument("rows", type=Path)
    for name, kind in [("threads", int), ("model", Path), ("lora_rank", int)]:
        parser.add_argument(name, type=kind)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    config = transformers.AutoConfig.from_pretrained(arguments.model, num_labels=3)
    model = transformers.AutoModelForSequenceClassification.from_config(config, dtype=torch.float32)
    if arguments.lora_rank > 0:
        model = peft.get_peft_model(model, peft.LoraConfig(task_type="SEQ_CLS", r=arguments.lora_rank))
    rows = read_rows(arguments.rows, getattr(config, "type_vocab_size", 0) > 0)
    with contextlib.redirect_stdout(sys.stderr):
        if arguments.task == "train":
            result = train(model, rows, arguments.rows.parent) | {"sgemm_flops": sgemm_rate()}
        else:
            result = evaluate(model, rows)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
