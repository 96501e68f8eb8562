"""usage: numpy_reduction.py RESULTS OUT   The reduction benchmark's numbers, vectorised, in one pass."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy import stats

Array = np.ndarray[Any, Any]


class Metrics:
    """Counts each row once, into a cube of gold label and both columns, of which every slice is a sum."""

    def __init__(self, data: h5py.Group) -> None:
        self.axes = {"label": list(data.attrs["labels"])}
        places = [data["label"][:]]
        for name, column in data["columns"].items():
            values, place = np.unique(column[:], return_inverse=True)
            self.axes[name] = [f"{value}".removesuffix(".0") for value in values]
            places.append(place)
        self.shape = [len(values) for values in self.axes.values()]
        self.place = np.ravel_multi_index(places, self.shape)

    def lines(self, predicted: Array, loss: Array) -> Iterator[str]:
        size = int(np.prod(self.shape))
        counts = np.bincount(self.place * 3 + predicted, minlength=size * 3).reshape(*self.shape, 3)
        losses = np.bincount(self.place, loss, size).reshape(self.shape)
        slices = {"all": np.ones(self.shape, dtype=bool)}
        for grid, (name, values) in zip(np.indices(self.shape), self.axes.items(), strict=True):
            slices |= {f"{name}={value}": grid == i for i, value in enumerate(values)}
        for name, mask in slices.items():
            confusion = (counts * mask[..., None]).sum((1, 2))
            found = {"accuracy": confusion.trace() / confusion.sum(), "loss": losses[mask].sum() / confusion.sum()}
            if not name.startswith("label"):
                found["f1"] = found["macro_f1"] = np.mean(2 * confusion.diagonal() / (confusion + confusion.T).sum(1))
            if name == "all":
                found["worst_group_accuracy"] = np.min(confusion.diagonal() / confusion.sum(1))
            yield from (f"{name},{metric},{value},{confusion.sum()}\n" for metric, value in found.items())


def region_of(confidence: Array, variability: Array) -> Array:
    return np.where(variability >= 0.2, 1, np.where(confidence >= 0.5, 0, 2))


def write_map(out: Path, by_run: Array, columns: dict[str, Array]) -> None:
    columns |= dict(zip(["confidence", "variability", "correctness", "forgetfulness"], by_run.mean(0), strict=True))
    columns["region"] = region_of(columns["confidence"], columns["variability"])
    columns["region_agreement"] = (region_of(by_run[:, 0], by_run[:, 1]) == columns["region"]).mean(0)
    columns["confidence_std"] = by_run[:, 0].std(0)
    columns["runs"] = np.full(by_run.shape[2], len(by_run))
    with h5py.File(out / "map.h5", "w") as file:
        file.update(columns)
    np.savetxt(out / "map.csv", np.column_stack(list(columns.values())), "%.17g", ",", header=",".join(columns))


def main(results: Path, out: Path) -> None:
    file = h5py.File(results)
    data = file["datasets/train"]
    gold, m2 = data["label"][:], data["columns/m2"][:]
    rows = np.arange(len(gold))
    metrics = Metrics(data)
    classes = {"all": rows, "entailment": rows[gold == 0], "not_entailment": rows[gold != 0]}
    m2_ranks = {name: stats.rankdata(m2[own]) for name, own in classes.items()}

    lines = ["seed,epoch,slice,metric,value,n\n"]
    correlations: dict[str, list[float]] = {}
    by_run = []
    for cell in map(json.loads, file["cells"]):
        epochs = file[f"runs/{cell['run']}/epochs"]
        total, squares, correct, forgotten = np.zeros((4, len(gold)))
        was_right = np.zeros(len(gold), dtype=bool)
        for epoch in range(1, len(epochs) + 1):
            stored = epochs[f"{epoch}/train/logits"][:]
            predicted = stored.argmax(1)
            logits = np.ascontiguousarray(stored.T, dtype="f8")  # NumPy reduces a long axis far faster than a short.
            weights = np.exp(logits - logits.max(0))
            p = weights[gold, rows] / weights.sum(0)
            lines += [f"{cell['axes']['seed']},{epoch},{line}" for line in metrics.lines(predicted, -np.log(p))]

            right = predicted == gold
            total += p
            squares += p * p
            correct += right
            forgotten += was_right & ~right
            was_right = right
            for name, own in classes.items():
                rho = np.corrcoef(m2_ranks[name], stats.rankdata(total[own]))[0, 1]
                correlations.setdefault(f"{name},{epoch}", []).append(rho)
        confidence = total / len(epochs)
        by_run.append([confidence, np.sqrt(np.maximum(squares / len(epochs) - confidence**2, 0)), correct, forgotten])

    out.mkdir(exist_ok=True)
    (out / "metrics.csv").write_text("".join(lines))
    trends = [f"{key},{np.mean(values)},{np.std(values)}\n" for key, values in correlations.items()]
    (out / "correlation.csv").write_text("class,epoch,mean,std\n" + "".join(trends))
    write_map(out, np.array(by_run), {"row": rows, "label": gold, "m2": m2})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
