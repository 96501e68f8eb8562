"""gpu_benchmark's work, on the same file of rows, done by transformers in bf16 with fused AdamW. Prints JSON.

Each side passes over the rows more than once, and only the last pass is timed.
"""

import argparse
import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import peft
import torch
import transformers
from hugging_face import Row, pad_to_longest, read_rows

sys.path.append(str(Path(__file__).parents[1]))
from gpu_cases import CASES, TOY, Case

RATE, DECAY = 2e-5, 0.01
PAD_TO = 32


def make_model(case: Case, device: str) -> Any:
    config = transformers.AutoConfig.for_model(**case.config, num_labels=3)
    config.use_cache = False
    if config.pad_token_id is None:
        config.pad_token_id = 0
    with torch.device(device):
        # As in sweepmap, the weights under adapters are held in bf16.
        dtype = torch.bfloat16 if case.lora else torch.float32
        model = transformers.AutoModelForSequenceClassification.from_config(config, dtype=dtype)
    if not case.lora:
        return model
    names = {"rank": "r", "dropout": "lora_dropout", "targets": "target_modules"}
    return peft.get_peft_model(
        model, peft.LoraConfig(task_type="SEQ_CLS", **{names[k]: x for k, x in case.lora.items()})
    )


def now(device: str) -> float:
    if device == "cuda":
        torch.cuda.synchronize()
    return time.perf_counter()


def seconds_with_trainer(model: Any, rows: list[Row], batch_size: int, arguments: argparse.Namespace) -> float:
    ends = []
    clock = transformers.TrainerCallback()
    clock.on_epoch_end = lambda *_, **__: ends.append(now(arguments.device))
    settings = transformers.TrainingArguments(
        output_dir=arguments.rows.parent,
        per_device_train_batch_size=batch_size,
        num_train_epochs=2,
        learning_rate=RATE,
        weight_decay=DECAY,
        optim="adamw_torch_fused",
        bf16=True,
        torch_compile=arguments.peer == "compiled",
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
    return ends[1] - ends[0]


def seconds_with_graphs(model: Any, rows: list[Row], batch_size: int, device: str) -> float:
    """A bare loop around the compiled model, whose CUDA graphs serve a few padded lengths."""
    batches = []
    for first in range(0, len(rows), batch_size):
        batch = pad_to_longest(rows[first : first + batch_size])
        for key in ["input_ids", "attention_mask"]:
            batch[key] = torch.nn.functional.pad(batch[key], (0, -batch[key].shape[1] % PAD_TO))
        batches.append({key: tensor.to(device) for key, tensor in batch.items()})
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(trained, RATE, weight_decay=DECAY, fused=True)
    compiled = torch.compile(model.train(), mode="reduce-overhead", dynamic=True)
    ends = []
    for _ in range(4):  # A shape is compiled, then warmed up, and then recorded.
        for batch in batches:
            torch.compiler.cudagraph_mark_step_begin()
            with torch.autocast(device, torch.bfloat16):
                loss = compiled(**batch).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1)
            optimizer.step()
            optimizer.zero_grad()
        ends.append(now(device))
    return ends[-1] - ends[-2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("device", choices=["cuda", "cpu"])
    parser.add_argument("case", choices=[*CASES, "toy"])
    parser.add_argument("peer", choices=["trainer", "compiled", "graphs"])
    arguments = parser.parse_args()
    case = CASES.get(arguments.case, TOY)
    rows = read_rows(arguments.rows, has_token_types=False)
    with contextlib.redirect_stdout(sys.stderr):
        model = make_model(case, arguments.device)
        if arguments.peer == "graphs":
            seconds = seconds_with_graphs(model, rows, case.batch_size, arguments.device)
        else:
            seconds = seconds_with_trainer(model, rows, case.batch_size, arguments)
    print(json.dumps({"items_per_second": len(rows) / seconds}))


if __name__ == "__main__":
    main()
