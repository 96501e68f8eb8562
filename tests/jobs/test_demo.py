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
    """By training, kind of removal, fraction and dataset: each seed's accuracy at the epoch chosen on dev."""
    found = defaultdict(list)
    with h5py.File(demo / "results.h5") as results:
        for cell in map(json.loads, results["cells"]):
            run, axes = results["runs"][cell["run"]], cell["axes"]
            chosen = accuracies(results, run, "toy_dev").argmax()
            for name in ("toy_dev", "toy_challenge"):
                key = (axes["training"], axes["remove.by"], axes["remove.fraction"], name)
                found[key].append(accuracies(results, run, name)[chosen])
    return dict(found)


@pytest.mark.parametrize("training", ["single-task", "multi-task"])
def test_removal_by_overlap_costs_20_points_more_than_at_random(scores, training):
    by_overlap, at_random = (scores[training, by, 0.064, "toy_challenge"] for by in ("overlap", "random"))
    assert len(by_overlap) == len(at_random) == 5
    assert np.mean(at_random) - np.mean(by_overlap) >= 0.2


def test_every_seed_learns_the_task(scores):
    assert min(min(seeds) for key, seeds in scores.items() if key[-1] == "toy_dev") > 0.9
    assert min(scores["single-task", "overlap", 0, "toy_challenge"]) > 0.75
