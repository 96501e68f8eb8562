"""Intervals over seeds and rows, against a plain bootstrap and against a known truth."""

import json

import numpy as np
import pytest
from scipy import special
from support.results_file import NLI, logits_for, strings


def macro_f1(predicted, gold):
    return np.mean(
        [2 * ((predicted == c) & (gold == c)).sum() / ((predicted == c).sum() + (gold == c).sum()) for c in range(3)]
    )


def calibration_error(logits, gold):
    confidence = special.softmax(logits, 1).max(1)
    return np.abs(
        np.bincount(np.ceil(confidence * 15).astype(int), confidence - (logits.argmax(1) == gold))
    ).sum() / len(gold)


METRICS = {
    "accuracy": lambda z, y: (z.argmax(1) == y).mean(),
    "loss": lambda z, y: -special.log_softmax(z, 1)[np.arange(len(y)), y].mean(),
    "macro_f1": lambda z, y: macro_f1(z.argmax(1), y),
    "worst_group_accuracy": lambda z, y: min((z.argmax(1) == y)[y == c].mean() for c in range(3)),
    "ece": calibration_error,
}


@pytest.mark.parametrize("cluster", [None, "template"])
def test_standard_errors_are_those_of_drawing_seeds_and_rows(results, rng, cluster):
    gold, template = rng.integers(0, 3, 480), np.repeat(np.arange(40), 12)
    results.dataset("test", gold, NLI, template=template)
    shared = rng.normal(size=(480, 3)) + rng.normal(1, 1, 40)[template, None] * np.eye(3)[gold]
    logits = np.array(
        [
            [shared + rng.normal(0, 0.4, (480, 3)) + lead * rng.uniform(0, 0.4) * np.eye(3)[gold] for _ in range(4)]
            for lead in (0, 1)
        ]
    )
    for way, seed in np.ndindex(2, 4):
        results.run({"test": [logits[way, seed]]}, NLI, axes={"way": way, "seed": seed})
    entry = {"table": "t", "metric": list(METRICS), "interval": "bootstrap", "cluster": cluster, "baseline": {"way": 0}}
    report = results.report([entry | {"draws": 4000}])
    members = np.arange(480).reshape(40 if cluster else 480, -1)
    draws = [members[rng.integers(0, len(members), len(members))].ravel() for _ in range(500)]
    seeds = rng.integers(0, 4, (20, 500, 4))
    for metric, measure in METRICS.items():
        values = np.array([[[measure(z[rows], gold[rows]) for z in way] for way in logits] for rows in draws])
        both = np.array([np.take_along_axis(values, own[:, None], 2).mean(2) for own in seeds])
        line = report.line("t", way=1, metric=metric)
        expected = {
            "se": both[..., 1].std(),
            "se_rows": values[:, 1].mean(1).std(),
            "difference_se": np.diff(both).std(),
        }
        # Three standard errors of 500 draws.
        assert {key: float(line[key]) for key in expected} == pytest.approx(expected, rel=0.1), metric
        assert float(line["low"]) < float(line["mean"]) - 1.96 * float(line["se"])
    assert f"cover the choice of seed and of {'whole clusters by template' if cluster else 'rows'}" in report.printed


TRIALS, SEEDS = 300, 5


@pytest.mark.parametrize(
    ("by_seed", "by_row", "clusters"),
    [(0.6, 0.1, 0), (0.02, 1, 0), (0.15, 0.5, 0), (0.05, 1, 8)],
    ids=["seeds", "rows", "both", "eight clusters"],
)
def test_the_interval_of_a_difference_covers_the_truth_with_five_seeds(results, rng, by_seed, by_row, clusters):
    """A run is right on a row if a sum of normal effects is above 0, so the true difference is known."""
    rows, gain = 400, 0.3
    unit = np.arange(rows) % (clusters or rows)
    truth = special.ndtr(gain / np.sqrt(1 + by_seed**2 + by_row**2)) - 0.5
    results.dataset("test", np.zeros(rows, int), unit=unit)
    cells = []
    with results.edit() as file:
        for trial in range(TRIALS):
            for way in (0, 1):
                effects = way * gain + rng.normal(0, by_row, rows)[unit] + rng.normal(0, by_seed, (SEEDS, 1))
                for seed, is_right in enumerate(effects + rng.normal(size=(SEEDS, rows)) > 0):
                    run = f"r{len(cells)}"
                    file[f"runs/{run}/epochs/1/test/predicted"] = 1 - is_right
                    file[f"runs/{run}"].attrs["status"] = "done"
                    cells.append(
                        json.dumps(
                            {
                                "axes": {"trial": trial, "way": way, "seed": seed},
                                "run": run,
                                "roles": {"eval": ["test"]},
                            }
                        )
                    )
        file["cells"] = strings(cells)
    entry = {"table": "t", "baseline": {"way": 0}, "interval": "bootstrap", "cluster": "unit" if clusters else None}
    lines = results.report([entry | {"draws": 256}]).csv("t", way=1)
    covered = np.mean([float(line["difference_low"]) <= truth <= float(line["difference_high"]) for line in lines])
    plain = np.mean([abs(float(line["difference"]) - truth) <= 1.96 * float(line["difference_se"]) for line in lines])
    print(f"covered: {covered:.3f}; by 1.96 of the bootstrap's standard errors: {plain:.3f}")
    assert len(lines) == TRIALS and covered >= 0.9


def test_one_run_has_an_interval_over_rows_and_one_cluster_has_none(results):
    results.dataset("test", [0] * 400, part=["a"] * 200 + ["b"] * 200)
    results.run({"test": [logits_for([0, 0, 0, 1] * 100)]})
    report = results.report(
        [{"table": "rows", "interval": "bootstrap"}, {"table": "parts", "cluster": "part", "slice": "part"}]
    )
    assert float(report.line("rows")["se"]) == pytest.approx(np.sqrt(0.75 * 0.25 / 400), rel=0.07)
    assert "cover the choice of rows alone, as each is of one run" in report.text("rows.md")
    assert [line["low"] for line in report.csv("parts")] == ["", ""]
    assert "has no interval" in report.text("parts.md")
    assert "draws no rows" in results.report([{"table": "t", "interval": "seeds", "cluster": "part"}], status=2).errors
    assert "no column or feature 'prat'" in results.report([{"table": "t", "cluster": "prat"}], status=2).errors
