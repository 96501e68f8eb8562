"""A table with bootstrap intervals, of 50 runs on a set of HANS's size, from the command's start to its end."""

import json
import time
from collections.abc import Iterator

import h5py
import numpy as np
from harness import Comparison, Options, measure, thread_limits

METHODS, SEEDS, ROWS, DRAWS = 10, 5, 30_000, 1000
LABELS = ["entailment", "neutral", "contradiction"]
JOB = "report: [{table: table, interval: bootstrap, baseline: {method: 0}}]"


def run(options: Options) -> Iterator[Comparison]:
    rng = np.random.default_rng(1)
    gold = rng.integers(0, 3, ROWS)
    logits = (rng.normal(size=(METHODS, SEEDS, ROWS, 3)) + np.eye(3)[gold]).astype("f4")
    path = options.scratch / "results.h5"
    with h5py.File(path, "w") as file:
        file.attrs.update(format_version=1, job=JOB)
        file["datasets/test/label"] = gold
        file["datasets/test"].attrs["labels"] = LABELS
        cells = []
        for method, seed in np.ndindex(METHODS, SEEDS):
            group = file.create_group(f"runs/r{method}-{seed}")
            group.attrs["status"] = "done"
            group.create_dataset("epochs/1/test/logits", data=logits[method, seed]).attrs["classes"] = LABELS
            cells.append({"axes": {"method": method, "seed": seed}, "run": f"r{method}-{seed}"})
        file["cells"] = list(map(json.dumps, cells))
    ours = measure(["sweepmap", "report", path], thread_limits(1)).seconds

    start = time.perf_counter()
    right = (logits.argmax(3) == gold).astype("f4")
    means = np.empty((DRAWS, METHODS))
    for draw in range(DRAWS):
        counts = np.bincount(rng.integers(0, ROWS, ROWS), minlength=ROWS).astype("f4")
        means[draw] = np.einsum("msr,r->ms", right, counts)[:, rng.integers(0, SEEDS, SEEDS)].mean(1) / ROWS
    theirs = time.perf_counter() - start
    yield Comparison("1,000 draws over 50 runs of 30,000 rows", "s", ours, 5, "the limit", at_most=1)
    yield Comparison("The same", "s", ours, theirs, "NumPy, on logits in memory")
