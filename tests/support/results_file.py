"""Writes results.h5 with h5py, as anyone might, and runs `sweepmap report` on it."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from support.sweeps import NO_DRAWING, sweepmap

NLI = ["entailment", "neutral", "contradiction"]
TWO = ["entailment", "non-entailment"]


def strings(values):
    return np.array(list(values), dtype=h5py.string_dtype())


def read_csv(path, **wanted):
    with open(path, newline="", encoding="utf-8") as file:
        return [line for line in csv.DictReader(file) if all(line[key] == str(value) for key, value in wanted.items())]


def logits_for(labels, classes=2):
    """Logits that predict these labels."""
    return 2 * np.eye(classes)[np.asarray(labels)]


def logits_with_accuracy(gold, accuracy):
    """For two classes. The first rows are the right ones."""
    return logits_for(np.where(np.arange(len(gold)) < round(accuracy * len(gold)), gold, 1 - gold))


@dataclass
class Report:
    folder: Path
    printed: str
    errors: str

    def csv(self, name, **wanted):
        return read_csv(self.folder / f"{name}.csv", **wanted)

    def line(self, name, **wanted):
        (line,) = self.csv(name, **wanted)
        return line

    def value(self, **wanted):
        return float(self.line("metrics", **{"slice": "all", "metric": "accuracy"} | wanted)["value"])

    def text(self, name):
        return (self.folder / name).read_text(encoding="utf-8")


class Results:
    def __init__(self, folder):
        self.path = folder / "results.h5"
        self.cells = []
        with h5py.File(self.path, "w") as file:
            file.attrs.update(format_version=1, job="name: test\n")

    def edit(self):
        return h5py.File(self.path, "a")

    def dataset(self, name, label, labels=TWO, texts=None, task="nli", positive="entailment", **columns):
        with self.edit() as file:
            group = file.create_group(f"datasets/{name}")
            group.attrs.update(labels=strings(labels), sha256=name, task=task, positive=positive)
            group["id"] = strings(f"id{row}" for row in range(len(label)))
            group["label"] = np.asarray(label)
            if texts:
                group["text_a"], group["text_b"] = (strings(side) for side in zip(*texts, strict=True))
            for column, values in columns.items():
                group[f"columns/{column}"] = strings(values) if isinstance(values[0], str) else values

    def run(self, outputs, classes=TWO, *, axes=None, status="done", train="", dev="", provenance=None, **row_lists):
        """`outputs` has, for each dataset, logits or predicted labels by epoch. Returns the run's id."""
        run = f"run{len(self.cells)}"
        with self.edit() as file:
            group = file.create_group(f"runs/{run}")
            group.attrs.update(spec=json.dumps({"of": run}), status=status, provenance=json.dumps(provenance or {}))
            for kind, rows in row_lists.items():
                group[f"{kind}/{train}"] = np.asarray(rows)
            for name, by_epoch in outputs.items():
                for epoch, values in enumerate(map(np.asarray, by_epoch), 1):
                    place = f"epochs/{epoch}/{name}/" + ("logits" if values.ndim == 2 else "predicted")
                    is_text = values.dtype.kind == "U"
                    group[place] = values.astype("f4") if values.ndim == 2 else strings(values) if is_text else values
                    if classes and not is_text:
                        group[place].attrs["classes"] = strings(classes)
        self.cell(run, axes, train, dev, [name for name in outputs if name not in (train, dev)])
        return run

    def cell(self, run, axes=None, train="", dev="", evaluated=()):
        roles = {"train": train, "dev": dev, "eval": list(evaluated), "aux": []}
        self.cells.append(json.dumps({"axes": axes or {"seed": len(self.cells) + 1}, "run": run, "roles": roles}))
        with self.edit() as file:
            file.pop("cells", None)
            file["cells"] = strings(self.cells)

    def report(self, declared=None, *, status=0, render=False, stored=False):
        """`declared` is the report section, as YAML or as Python values. Drawing takes seconds, so it is asked for.

        If `stored`, it is the report of the results' own job, of which a run may have left something out."""
        command = ["report", self.path]
        if declared is not None:
            job = self.path.with_name("job.yaml")
            section = declared if isinstance(declared, str) else json.dumps(declared, ensure_ascii=False)
            job.write_text(f"report: {section}\n", encoding="utf-8")
            command += [] if stored else ["--job", job]
        if stored:
            with self.edit() as file:
                file.attrs["job"] = "name: test\n" + job.read_text(encoding="utf-8")
        done = sweepmap(*command, status=status, env={} if render else NO_DRAWING)
        return Report(self.path.with_name("report"), done.stdout, done.stderr)
