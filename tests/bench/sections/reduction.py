"""From the logits of MNLI-sized runs to metrics, a data map and correlations by epoch, on one thread."""

import csv
import json
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

import h5py
import numpy as np
from harness import CannotRun, Comparison, Options, measure, peer_command, thread_limits

RUNS, EPOCHS, ROWS = 5, 20, 392_702
PASSES = 2
LABELS = ["entailment", "neutral", "contradiction"]
JOB = "report: [{table: table}, {map: map}, {correlation: correlation, control: 0}]"
ENVIRONMENT = thread_limits(1) | {"SWEEPMAP_PYTHON": "false"}  # The peer draws nothing, so neither do we.


def write_shards(path: Path) -> None:
    """Generated logits that improve by epoch, chunked and checksummed as the trainer's are."""
    rng = np.random.default_rng(1)
    gold = rng.integers(0, 3, ROWS)
    ease = rng.normal(1, 1, ROWS).astype("f4")
    with h5py.File(path, "w") as file:
        data = file.create_group("data")
        data.attrs.update(labels=LABELS, task="nli", positive="entailment")
        data["label"] = gold
        data["columns/m2"] = np.clip((ease + rng.normal(4, 3, ROWS)).round(), 0, 12) / 12
        data["columns/genre"] = rng.integers(0, 5, ROWS)
        for run in range(RUNS):
            for epoch in range(1, EPOCHS + 1):
                logits = rng.standard_normal((ROWS, 3), dtype="f4")
                logits[np.arange(ROWS), gold] += ease * epoch / 4
                place = f"{run}/{epoch}/train/logits"
                file.create_dataset(place, data=logits, chunks=(65_451, 3), fletcher32=True).attrs["classes"] = LABELS


def write_results(path: Path, shards: Path, runs: int) -> Path:
    """Past the fifth, runs link to the same logits again."""
    with h5py.File(path, "w") as file:
        file.attrs.update(format_version=1, job=JOB)
        file["datasets/train"] = h5py.ExternalLink(shards.name, "data")
        file["cells"] = [
            json.dumps({"axes": {"seed": run}, "run": f"r{run}", "roles": {"train": "train"}}) for run in range(runs)
        ]
        for run in range(runs):
            file[f"runs/r{run}/epochs"] = h5py.ExternalLink(shards.name, str(run % RUNS))
            file[f"runs/r{run}"].attrs["status"] = "done"
    return path


def check_agreement(ours: Path, theirs: Path) -> None:
    def values(path: Path, keys: list[str], column: str) -> dict[tuple[str, ...], float]:
        with path.open() as file:
            return {tuple(line[key] for key in keys): float(line[column]) for line in csv.DictReader(file)}

    def require(name: str, a: object, b: object) -> None:
        if not np.allclose(np.asarray(a), np.asarray(b), rtol=0, atol=1e-9):
            raise CannotRun(f"sweepmap and the script disagree on {name}")

    for name, keys, column in [
        ("metrics.csv", ["seed", "epoch", "slice", "metric"], "value"),
        ("correlation.csv", ["class", "epoch"], "mean"),
    ]:
        a, b = values(ours / name, keys, column), values(theirs / name, keys, column)
        require(name, [a.get(key, np.nan) for key in a | b], [b.get(key, np.nan) for key in a | b])
    with h5py.File(ours / "map.h5") as our_map, h5py.File(theirs / "map.h5") as their_map:
        for name, column in our_map[f"train/{EPOCHS}"].items():
            require(name, column, their_map[name])


def run(options: Options) -> Iterator[Comparison]:
    shards, ours, theirs = (options.scratch / name for name in ["shards.h5", "ours", "theirs"])
    write_shards(shards)
    few, many = (write_results(options.scratch / f"{runs}.h5", shards, runs) for runs in [RUNS, 10 * RUNS])
    many_seconds, many_memory = astuple(measure(["sweepmap", "report", many, "--out", ours], ENVIRONMENT))
    commands: list[list[object]] = [
        ["sweepmap", "report", few, "--out", ours],
        peer_command("numpy_reduction.py", few, theirs),
    ]
    passes = [[astuple(measure(command, ENVIRONMENT)) for command in commands] for _ in range(PASSES)]
    (seconds, memory), (their_seconds, _) = (min(side) for side in zip(*passes, strict=True))
    check_agreement(ours, theirs)

    what = f"Reducing {RUNS} runs x {EPOCHS} epochs x {ROWS:,} rows"
    rows = RUNS * EPOCHS * ROWS
    yield Comparison(what, "rows/s", rows / seconds, rows / their_seconds, "h5py, NumPy, SciPy", at_least=3)
    yield Comparison(f"{what}, peak memory", "MB", memory, 1000, "1 GB", at_most=1)
    yield Comparison(f"Reducing {10 * RUNS} runs", "s", many_seconds, seconds, f"{RUNS} runs", at_most=10)
    # What is kept of each run is its metrics, some kilobytes.
    yield Comparison(f"Reducing {10 * RUNS} runs, peak memory", "MB", many_memory, memory, f"{RUNS} runs", at_most=1.02)
