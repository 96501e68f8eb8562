"""What the demo claims, computed from its logits."""

import json
from collections import defaultdict

import h5py
import numpy as np
import pytest


def accuracies(results, run, name):
    """By epoch. A three-class head says non-entailment with either of its other classes."""
    data = results["datasets"][name]
    gold = np.array(data.attrs["labels"])[data["label"][:]]
    scores = []
    for epoch in sorted(run["epochs"], key=int):
        logits = run[f"epochs/{epoch}/{name}/logits"]
        predicted = np.array(logits.attrs["classes"])[logits[:].argmax(axis=1)]
        if name == "toy_challenge":
            predicted = np.where(predicted == "entailment", "entailment", "non-entailment")
        scores.append(np.mean(predicted == gold))
    return np.array(scores)


@pytest.fixture(scope="module")
def scores(demo):
    """Dev and challenge accuracy of each seed, at the epoch chosen on dev."""
    found = defaultdict(list)
    with h5py.File(demo / "results.h5") as results:
        for cell in map(json.loads, results["cells"]):
            run = results["runs"][cell["run"]]
            dev = accuracies(results, run, "toy_dev")
            key = tuple(value for axis, value in cell["axes"].items() if axis != "seed")
            found[key].append((dev.max(), accuracies(results, run, "toy_challenge")[dev.argmax()]))
    return {key: np.array(seeds) for key, seeds in found.items()}
