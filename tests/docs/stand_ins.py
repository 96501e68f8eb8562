"""What a reader of the manual has at hand, in small: toy data and toy weights under the real names."""

import json
import re

import numpy as np
import transformers
import yaml
from support import ROOT
from support.jobs import PAPER_SETS, toy_generator, toy_text

COMMIT = "0" * 40
ROWS = {"hans_eval": 4500, "mnli_train": 3000, "mnli_dev_matched": 1200, "hans_train": 500, "paws_qqp_train": 800}


def write_models(cache):
    toy = ROOT / "configs/models/toy"
    model = transformers.BertModel(transformers.BertConfig.from_pretrained(toy))
    for name in filter(None, (yaml.safe_load(file.read_text()).get("hub") for file in toy.parent.glob("*.yaml"))):
        folder = cache / f"models--{name.replace('/', '--')}"
        snapshot = folder / "snapshots" / COMMIT
        model.save_pretrained(snapshot)
        (snapshot / "vocab.txt").write_text((toy / "vocab.txt").read_text())
        (snapshot / "tokenizer_config.json").write_text("{}")
        (folder / "refs").mkdir(exist_ok=True)
        (folder / "refs/main").write_text(COMMIT)


def write_named_datasets(folder):
    for family in ROOT.glob("configs/datasets/*.yaml"):
        for name, keys in yaml.safe_load(family.read_text())["sets"].items():
            if (whole := name.removesuffix("_sample")) in PAPER_SETS:
                path = folder / (keys["path"][0] if isinstance(keys["path"], list) else keys["path"])
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(toy_text(name, ROWS.get(whole, 100)))


def write_own_datasets(folder):
    toy = toy_generator()
    for name, make in {"train": toy.nli, "dev": toy.nli, "challenge": toy.challenge}.items():
        (folder / f"{name}.tsv").write_text(toy.tsv(name, make, 100))
    pairs = toy.tsv("pairs", toy.paraphrase, 900)
    (folder / "mine.tsv").write_text(re.sub(".*", "q1\tq2\tdup", pairs, count=1))
    (folder / "pairs.csv").write_text(re.sub(".*", "first,second,answer", pairs.replace("\t", ","), count=1))


def write_another_trainers_logits(folder, labels_of):
    """`labels_of` gives a dataset's labels, as places among entailment, neutral and contradiction."""
    run = folder / "runs/bert/seed1"
    (run / "training_dynamics").mkdir(parents=True)
    for epoch in (0, 1):
        np.save(run / f"dev{epoch}.npy", 2 * np.eye(3)[labels_of("mnli_dev_matched")])
        np.save(run / f"hans{epoch}.npy", 2 * np.eye(3)[labels_of("hans_eval")])
        lines = (
            json.dumps({"guid": row, f"logits_epoch_{epoch}": list(2 * np.eye(3)[gold]), "gold": gold})
            for row, gold in enumerate(labels_of("mnli_train"))
        )
        (run / f"training_dynamics/dynamics_epoch_{epoch}.jsonl").write_text("\n".join(lines))


def write_program(path, body):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
