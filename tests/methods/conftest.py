import shutil

import numpy as np
import pytest
from methods.setting import NLI, ROWS, read_rows, write_logits, write_rows
from support import ROOT
from support.jobs import toy_text


def toy_rows(folder, name, count):
    (folder / "toy.tsv").write_text(toy_text(name, count))
    return read_rows(folder / "toy.tsv")


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """target.tsv and dev.tsv with more columns, extra.tsv in two classes, two files of logits, and a model."""
    from parity.tiny import tiny_model

    folder = tmp_path_factory.mktemp("methods")
    chance = np.random.default_rng(0)
    for name, count in {"target": ROWS, "dev": 90}.items():
        rows = toy_rows(folder, name, count)
        for row in rows:
            row |= {"weight": chance.choice([0, 0.5, 1, 7]), "genre": chance.choice(["news", "letters"], p=[0.7, 0.3])}
        write_rows(folder / f"{name}.tsv", rows)
    write_rows(folder / "extra.tsv", toy_rows(folder, "hans", 30))
    for name, order in {"bias": NLI[::-1], "teacher": NLI[1:] + NLI[:1]}.items():
        logits = (2 * chance.normal(size=(ROWS, 3))).astype(np.float32)
        np.save(folder / f"{name}.npy", logits)
        write_logits(folder / f"{name}.jsonl", logits, order)
    tiny_model("bert", id2label=dict(enumerate(NLI))).save_pretrained(folder / "model")
    shutil.copy(ROOT / "configs/models/toy/vocab.txt", folder / "model")
    return folder
