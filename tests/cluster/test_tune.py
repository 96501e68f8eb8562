"""`tune` against a sweep of every candidate on every seed."""

import csv
import json

import pytest
from support.sweeps import (
    NO_DRAWING,
    assert_same_logits,
    cells,
    logits_of,
    plan,
    results,
    run,
    status_of,
    stop_after,
    write_job,
)

RATES = [1e-7, 3e-3, 1e-5]
SETTINGS = {
    "train": "toy_train",
    "dev": "toy_dev",
    "eval": "toy_challenge",
    "epochs": 2,
    "dropout": 0,
    "subsample.count": 400,
    "record_train": "none",
}


def tuned_job(folder, rates=RATES, **settings):
    return write_job(folder, {"seed": [3, 1, 2]}, sections={"tune": {"optimizer.lr": rates}}, **SETTINGS | settings)


def tuned_values(out):
    with results(out) as file:
        return [cell.get("tuned", {}).get("optimizer.lr") for cell in cells(file)]


@pytest.fixture(scope="module")
def whole_grid(tmp_path_factory):
    """The best rate by the report's own accuracies, and the logits of its seeds."""
    folder = tmp_path_factory.mktemp("grid")
    run(
        write_job(folder, {"optimizer.lr": RATES, "seed": [3, 1, 2]}, **SETTINGS),
        folder / "out",
        ranks=2,
        env=NO_DRAWING,
    )
    with (folder / "out/job/report/metrics.csv").open() as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if [row[key] for key in ["seed", "dataset", "slice", "metric"]] == ["3", "toy_dev", "all", "accuracy"]
        ]
    best = float(max(rows, key=lambda row: float(row["value"]))["optimizer.lr"])
    assert best != RATES[0]
    with results(folder / "out") as file:
        runs = {cell["run"] for cell in cells(file) if cell["axes"]["optimizer.lr"] == best}
    return best, {key: logits for key, logits in logits_of(folder / "out").items() if key[0] in runs}


@pytest.mark.parametrize("ranks", [None, 3])
def test_the_best_on_dev_trains_the_other_seeds(tmp_path, whole_grid, ranks):
    best, expected = whole_grid
    job, out = tuned_job(tmp_path), tmp_path / "out"
    assert [plan(job, "--out", out)[key] for key in ["cells", "runs", "to_train"]] == [3, 5, 5]
    done = run(job, out, ranks=ranks, env=NO_DRAWING)
    assert "5 of 5 runs done" in done.stderr and len(list(out.glob("runs/*"))) == 5
    assert_same_logits(logits_of(out), expected)
    assert tuned_values(out) == [best] * 3
    told = f"optimizer.lr was tuned on toy_dev, with seed=3: {json.dumps(best)} was chosen from 1e-07, 0.003, 1e-05."
    assert told in " ".join(done.stdout.split())
    with results(out, "job-trials") as file:
        assert [cell["axes"] for cell in cells(file)] == [{"seed": 3, "optimizer.lr": rate} for rate in RATES]
    assert [plan(job, "--out", out)[key] for key in ["runs", "done", "steps"]] == [5, 5, 0]
    assert (status_of(out)["done"], status_of(out)["pending"]) == (5, 0)


def test_until_the_choice_no_trial_passes_for_a_result(tmp_path, whole_grid):
    job, out = tuned_job(tmp_path), tmp_path / "out"
    run(
        write_job(
            tmp_path,
            {"seed": [3, 1]},
            "earlier",
            optimizer={"lr": RATES[0], "warmup": 0.1, "weight_decay": 0.01},
            **SETTINGS,
        ),
        out,
        env=NO_DRAWING,
    )
    stop_after("000001-000000000001.checkpoint", job, out)
    assert not logits_of(out) and tuned_values(out) == [None] * 3
    run(job, out, env=NO_DRAWING)
    assert_same_logits(logits_of(out), whole_grid[1])


def test_a_trial_that_diverges_has_lost_and_a_tie_goes_to_the_first(tmp_path):
    said = run(tuned_job(tmp_path, [1e30, 2e-30, 1e-30], epochs=1), tmp_path / "out", status=1, env=NO_DRAWING).stderr
    assert "4 of 5 runs done" in said
    assert tuned_values(tmp_path / "out") == [2e-30] * 3
