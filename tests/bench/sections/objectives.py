"""Each objective beside cross-entropy. The two train at the same time, a core each, so that drift cancels."""

import json
import random
from collections.abc import Iterator
from typing import Any

import h5py
import mnli
from harness import CannotRun, Comparison, Options, measure

ROWS = 384
LOSSES: dict[str, dict[str, Any]] = {
    "product_of_experts": {"bias": "logits.jsonl", "anneal": 0.8},
    "reweight": {"bias": "logits.jsonl", "anneal": 0.8},
    "debiased_focal": {"bias": "logits.jsonl"},
    "confidence_regularization": {"bias": "overlap", "teacher": "logits.jsonl", "anneal": 0.8},
    "distill": {"teacher": "logits.jsonl"},
    "group_dro": {},
}
CASES: dict[str, dict[str, Any]] = {loss: {"objective": {"loss": loss} | more} for loss, more in LOSSES.items()} | {
    "smoothing and weights": {"objective": {"label_smoothing": 0.1, "weights": "weight"}},
    "partial labels": {"add.dataset": "last.jsonl", "train": "but_last.jsonl"},
    "cross_entropy, to show the noise": {"optimizer.lr": 1e-5},
}


def write_inputs(options: Options) -> None:
    chance = random.Random(1)
    rows = [
        {"premise": a, "hypothesis": b, "label": label, "weight": chance.random()}
        for a, b, label in chance.sample(mnli.read_pairs(options), ROWS)
    ]
    files: dict[str, list[Any]] = {
        "train": rows,
        "but_last": rows[:-2],
        "last": [rows[-2] | {"label": "entailment"}, rows[-1] | {"label": "non-entailment"}],
        "logits": [{"logits": {label: chance.gauss(0, 2) for label in mnli.LABELS}} for _ in rows],
    }
    for name, lines in files.items():
        (options.scratch / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def run(options: Options) -> Iterator[Comparison]:
    if options.threads < 2:
        raise CannotRun("it needs two cores")
    write_inputs(options)
    usual = {"model": "minilm", "train": "train.jsonl", "epochs": 1, "record_train": "during"}
    for number, (name, settings) in enumerate(CASES.items()):
        job, out = options.scratch / "job.yaml", options.scratch / f"out{number}"
        ways = {"way": {"ours": settings, "plain": {}}}
        job.write_text(json.dumps({"run": usual | {"groups": "label & negation_word"}, "sweep": ways}))
        measure(["sweepmap", "run", job, "--out", out, "--slots", 2, "--threads", 1])
        with h5py.File(out / "job/results.h5") as results:
            epochs = [results[f"runs/{json.loads(cell)['run']}/epochs/1"] for cell in results["cells"]]
            ours, plain = (ROWS / epoch.attrs["seconds"] for epoch in epochs)
        yield Comparison(f"MiniLM with {name}", "examples/s", ours, plain, "cross-entropy", at_least=0.97)
