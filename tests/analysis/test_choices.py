"""What chooses an epoch or a candidate, and what a report does with a mistake, or with jobs that differ."""

import json
import subprocess

import numpy as np
import pytest
from support.results_file import Report, Results, logits_for, logits_with_accuracy, strings
from support.sweeps import NO_DRAWING, environment, sweepmap

GOLD = np.arange(100) % 2


def with_recalls(first, second):
    """Logits that get so many of the 50 rows of each label right."""
    return logits_for(np.where(np.arange(100) // 2 < np.where(GOLD, second, first), GOLD, 1 - GOLD))


def set_in_cells(results, **values):
    with results.edit() as file:
        cells = [json.loads(cell) for cell in file.pop("cells")]
        file["cells"] = strings(
            json.dumps(cell | {key: values[key][i] for key in values}) for i, cell in enumerate(cells)
        )


def test_ties_go_to_the_better_accuracy_and_then_to_the_earlier(results):
    results.dataset("d", GOLD)
    results.run({"d": [with_recalls(right, 0) for right in [20, 45, 45, 30]]}, dev="d")
    report = results.report("[{defaults: {select: {metric: worst_group_accuracy}}}]")
    assert {line["epoch"] for line in report.csv("metrics", selected=1)} == {"2"}


@pytest.mark.parametrize(("metric", "winner"), [("accuracy", "plain"), ("worst_group_accuracy", "dro")])
def test_best_of_sets_all_candidates_against_one_metric(results, metric, winner):
    results.dataset("d", GOLD)
    results.run({"d": [with_recalls(50, 20)]}, dev="d", axes={"method": "plain"})
    results.run({"d": [with_recalls(30, 30)]}, dev="d", axes={"method": "dro"})
    set_in_cells(results, select_by=["accuracy", "worst_group_accuracy"])
    report = results.report([{"table": "t", "best_of": "method", "metric": metric}])
    assert f"best mean {metric} on dev, whose scores are therefore optimistic: method={winner}." in report.printed


def test_best_of_takes_the_least_loss_where_the_runs_choose_by_loss(results):
    results.dataset("d", GOLD)
    for lr, share in enumerate([0.6, 0.9]):
        results.run({"d": [logits_with_accuracy(GOLD, share)]}, dev="d", axes={"lr": lr})
    set_in_cells(results, select_by=["loss", "loss"])
    assert float(results.report("[{table: t, best_of: lr}]").line("t")["mean"]) == 0.9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("slice: lable", "no column or feature 'lable'"),
        ("slice: genre=poetry", "is in the slice"),
        ("slice: male>=5", "is in the slice"),
        ("dataset: tset", "no dataset 'tset'"),
        ("where: {model: brt}", "the axis model has no value 'brt'"),
        ("where: {modle: bert}", "no axis 'modle'"),
        ("baseline: {model: brt}", "the axis model has no value 'brt'"),
        ("baseline: {dataset: tset}", "no dataset 'tset'"),
        ("dataset: bare", "bare has no accuracy"),
        ("dataset: dev, metric: auroc", "Name a set to tell from dev"),
        ("select: {dataset: bare}", "cannot choose the epoch"),
        ("epoch: 9", "no run has epoch 9"),
        ("slice: male, bins: {mael: 3}", "no column or feature 'mael'"),
        ("rows: modle", "no axis 'modle'"),
    ],
)
def test_a_mistake_in_a_report_changes_nothing(results, keys, message):
    results.dataset("test", GOLD, genre=["a", "b"] * 50, male=GOLD / 2)
    results.dataset("bare", [-1] * 100)
    results.run({"test": [logits_for(GOLD)], "bare": [logits_for(GOLD)]}, axes={"model": "bert"}, dev="test")
    folder = results.report("[{table: t}]").folder
    before = {file: file.read_bytes() for file in folder.iterdir()}
    errors = results.report(f"[{{table: t, {keys}}}]", status=2).errors
    assert message in errors and "job.yaml:1" in errors
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


@pytest.mark.parametrize("differs_in", ["groups", "rows", "nothing"])
def test_two_jobs_keep_their_own_rows_and_columns(tmp_path, differs_in):
    part = np.where(np.arange(100) < 80, "right", "wrong")
    for name in "AB":
        (tmp_path / name).mkdir()
        results = Results(tmp_path / name)
        gold = 1 - GOLD if name == "B" and differs_in == "rows" else GOLD
        columns = {"part": part[::-1] if name == "B" and differs_in == "groups" else part}
        results.dataset("test", gold, **({} if name == "A" and differs_in == "nothing" else columns))
        results.run({"test": [logits_with_accuracy(gold, 0.8)]})
    (tmp_path / "q.yaml").write_text("report: [{table: t, dataset: test, slice: part=wrong}]")
    sweepmap("report", "A/results.h5", "B/results.h5", "--job", "q.yaml", cwd=tmp_path, env=NO_DRAWING)
    lines = Report(tmp_path / "report", "", "").csv("t")
    assert [(line["job"], line["dataset"], float(line["mean"])) for line in lines] == [
        ("A", "test", 0),
        ("B", "test" if differs_in == "nothing" else "test@B", 1 if differs_in == "groups" else 0),
    ]


def test_a_jobs_bins_hold_beside_a_job_without_groups(results):
    results.dataset("d", GOLD, male=np.arange(100) / 100)
    for method in ["plain", "dro"]:
        results.run({"d": [logits_for(GOLD)]}, axes={"method": method})
    set_in_cells(results, groups=[[], "label & male"], bins=[{}, {"male": [0.5]}])
    assert [line["n"] for line in results.report("[{table: t, slice: male}]").csv("t", method="plain")] == ["50", "50"]


def test_a_row_is_always_wrong_by_the_runs_that_scored_it(results):
    results.dataset("d", GOLD)
    for first in [0, 30]:
        held_out = range(first, first + 40)
        trained = np.setdiff1d(range(100), held_out)
        results.run({"d": [logits_for(1 - GOLD)]}, train="d", dev="d", held_out=held_out, trained=trained)
    assert [int(line["row"]) for line in results.report("[{errors: e}]").csv("e")] == list(range(70))


def test_the_bootstrap_of_a_thousand_classes_takes_little_memory(results, rng):
    names = [f"class {number}" for number in range(1000)]
    gold = rng.integers(0, 1000, 3000)
    results.dataset("d", gold, names, task="other", positive="")
    results.run({"d": [np.where(rng.random(3000) < 0.7, gold, rng.integers(0, 1000, 3000))]}, names)
    job = results.path.with_name("q.yaml")
    job.write_text("report: [{table: t, metric: macro_f1, interval: bootstrap}]")
    # Of its own heap: a child's peak would start from that of this process.
    command = ["prlimit", f"--data={300 << 20}", "sweepmap", "report", results.path, "--job", job]
    subprocess.run(command, check=True, env=environment(NO_DRAWING), capture_output=True)
    assert float(Report(results.path.with_name("report"), "", "").line("t")["se"]) > 0


def test_the_caption_names_the_label_whose_f1_chose_the_epoch(results):
    results.dataset("d", GOLD, ["hate", "normal"], task="other", positive="")
    results.run({"d": [logits_for(GOLD)]}, ["hate", "normal"], dev="d")
    set_in_cells(results, select_by=["f1"])
    assert "best f1 of normal on d" in results.report("[{table: t, metric: f1, positive: hate}]").printed
