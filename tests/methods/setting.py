"""A small training set with all that methods read of it, and how to train on it."""

import csv
import json

import numpy as np
from support.sweeps import NO_DRAWING, cells, results, run, write_job

NLI = ["contradiction", "entailment", "neutral"]
ROWS, BATCH, EPOCHS, LR = 77, 8, 5, 1e-3  # 50 steps, of which every tenth is short.


def read_rows(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def write_rows(path, rows):
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in [rows[0], *(row.values() for row in rows)]))


def write_logits(path, logits, order):
    """With the rows from last to first, and the classes in `order`."""
    lines = (
        {"row": row, "logits": {name: float(logits[row, NLI.index(name)]) for name in order}}
        for row in reversed(range(len(logits)))
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def job_of(folder, methods, stages=None, name="job", report=(), **settings):
    usual = {"model": "./model", "train": "target.tsv", "dev": None, "epochs": EPOCHS, "batch_size": BATCH}
    sections = {"stages": stages or {}}
    return write_job(folder, {"way": methods}, name, report, sections, **usual | {"max_length": 64} | settings)


def train(job, out, *arguments, **options):
    return run(job, out, *arguments, env=NO_DRAWING, **options)


def cell_of(out, way, name="job"):
    with results(out, name) as file:
        return next(cell for cell in cells(file) if cell["axes"]["way"] == way)


def stored(out, run_id, place, name="job"):
    with results(out, name) as file:
        return file[f"runs/{run_id}/{place}"][:] if place in file[f"runs/{run_id}"] else None


def logits_by_epoch(out, run_id, dataset="target", name="job"):
    with results(out, name) as file:
        epochs = file[f"runs/{run_id}/epochs"]
        return np.stack([epochs[f"{epoch}/{dataset}/logits"][:] for epoch in sorted(epochs, key=int)])
