"""usage: trainer_sweep.py JOB OUT   A job's sweep over seeds, as one would script it with Trainer.

Saves the logits of the training and dev sets after every epoch, and prints their accuracy over the seeds.
"""

import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import transformers

LABELS = ["entailment", "neutral", "contradiction"]

Rows = list[dict[str, Any]]


def read_rows(path: Path, tokenizer: Any, max_length: int) -> Rows:
    a, b, labels = map(list, zip(*(line.split("\t") for line in path.read_text().splitlines()[1:]), strict=True))
    tokens = tokenizer(a, b, truncation=True, max_length=max_length)
    return [
        {key: column[row] for key, column in tokens.items()} | {"label": LABELS.index(label)}
        for row, label in enumerate(labels)
    ]


class Sweep:
    def __init__(self, folder: Path, settings: dict[str, Any], out: Path) -> None:
        self.settings = settings
        self.out = out
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(settings["model"])
        self.sets = {
            name: read_rows(folder / settings[name], self.tokenizer, settings["max_length"])
            for name in ["train", "dev"]
        }
        self.accuracies: dict[tuple[int, str], list[float]] = defaultdict(list)
        self.epoch_seconds = 0.0

    def record(self, trainer: Any) -> None:
        epoch = round(trainer.state.epoch)
        for name, rows in self.sets.items():
            scored = trainer.predict(rows)
            np.save(self.out / f"{trainer.args.seed}-{epoch}-{name}.npy", scored.predictions)
            self.accuracies[epoch, name].append(np.mean(scored.predictions.argmax(1) == scored.label_ids))

    def train(self, seed: int) -> None:
        transformers.set_seed(seed)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            self.settings["model"], num_labels=len(LABELS)
        )
        # Scoring keeps the default batch of 8, which pads less than one of 32. Neither side keeps weights.
        arguments = transformers.TrainingArguments(
            output_dir=self.out,
            per_device_train_batch_size=self.settings["batch_size"],
            num_train_epochs=self.settings["epochs"],
            seed=seed,
            use_cpu=True,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=self.sets["train"], processing_class=self.tokenizer
        )
        recorder = transformers.TrainerCallback()
        recorder.on_epoch_end = lambda *_, **__: self.record(trainer)
        trainer.add_callback(recorder)
        start = time.perf_counter()
        trainer.train()
        self.epoch_seconds += time.perf_counter() - start


def main(job_file: Path, out: Path) -> None:
    job = json.loads(job_file.read_text())
    out.mkdir()
    sweep = Sweep(job_file.parent, job["run"], out)
    for seed in job["sweep"]["seed"]:
        sweep.train(seed)
    for (epoch, name), values in sweep.accuracies.items():
        print(f"epoch {epoch}\t{name}\t{np.mean(values):.3f} ± {np.std(values, ddof=1):.3f}")
    (out / "epoch_seconds.txt").write_text(str(sweep.epoch_seconds))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
