"""gpu_benchmark's work, on the same file of rows, done by Trainer in bf16 with SDPA and fused AdamW. Prints JSON."""

import argparse
import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from hugging_face import pad_to_longest, read_rows

SIZES = ["vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads", "intermediate_size"]


def examples_per_second(arguments: argparse.Namespace) -> float:
    sizes = {name: getattr(arguments, name) for name in SIZES}
    config = transformers.AutoConfig.for_model(arguments.family, num_labels=3, **sizes)
    model = transformers.AutoModelForSequenceClassification.from_config(config, attn_implementation="sdpa")
    rows = read_rows(arguments.rows, has_token_types=True)
    ends = []

    def note_time(*_: Any, **__: Any) -> None:
        if arguments.device == "cuda":
            torch.cuda.synchronize()
        ends.append(time.perf_counter())

    clock = transformers.TrainerCallback()
    clock.on_epoch_end = note_time
    settings = transformers.TrainingArguments(
        output_dir=arguments.rows.parent,
        per_device_train_batch_size=arguments.batch,
        num_train_epochs=2,
        learning_rate=2e-5,
        weight_decay=0.01,
        optim="adamw_torch_fused",
        bf16=True,
        torch_compile=arguments.compile,
        use_cpu=arguments.device == "cpu",
        remove_unused_columns=False,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    trainer = transformers.Trainer(model, settings, pad_to_longest, rows, callbacks=[clock])
    trainer._get_train_sampler = lambda *_: torch.utils.data.SequentialSampler(rows)  # Version 4 has no setting for it.
    trainer.train()
    return len(rows) / (ends[1] - ends[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("batch", type=int)
    parser.add_argument("family", choices=["bert", "roberta"])
    for name in SIZES:
        parser.add_argument(name, type=int)
    parser.add_argument("--compile", action="store_true")
    arguments = parser.parse_args()
    with contextlib.redirect_stdout(sys.stderr):
        rate = examples_per_second(arguments)
    print(json.dumps({"items_per_second": rate}))


if __name__ == "__main__":
    main()
