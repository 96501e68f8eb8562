"""Several jobs in one report, best_of, an entry's own groups, and tables that are ready for a paper."""

import json

import numpy as np
import pytest
from support.results_file import Results, logits_with_accuracy, read_csv
from support.sweeps import NO_DRAWING, results, run, sweepmap, write_job

GOLD = np.arange(100) % 2


def add_runs(results, accuracies, **axes):
    """`accuracies` has one for each set, for each seed."""
    for seed, by_set in enumerate(accuracies, 1):
        outputs = {name: [logits_with_accuracy(GOLD, accuracy)] for name, accuracy in by_set.items()}
        results.run(outputs, axes=axes | {"seed": seed}, dev="dev")


def with_sets(results):
    for name in ("dev", "test"):
        results.dataset(name, GOLD, half=["first"] * 50 + ["second"] * 50)
    return results


def test_jobs_are_an_axis_and_sets_of_one_name_are_one_only_if_their_rows_are(tmp_path):
    for name, accuracies in {"a": (0.6, 0.7), "b": (0.9, 0.8)}.items():
        (tmp_path / name).mkdir()
        job = with_sets(Results(tmp_path / name))
        job.dataset("own", GOLD if name == "a" else 1 - GOLD)
        add_runs(job, [{"dev": accuracy, "own": 0.75} for accuracy in accuracies], **{"size": 1} if name == "a" else {})
    (tmp_path / "q.yaml").write_text("report: [{table: t}, {table: d, dataset: dev, over: [seed, size]}]")
    sweepmap("report", "a/results.h5", "b/results.h5", "--job", "q.yaml", cwd=tmp_path, env=NO_DRAWING)
    found = {
        (line["job"], line["size"], line["dataset"]): float(line["mean"])
        for line in read_csv(tmp_path / "report/t.csv")
    }
    assert found == pytest.approx(
        {("a", "1", "dev"): 0.65, ("a", "1", "own"): 0.75, ("b", "none", "dev"): 0.85, ("b", "none", "own@b"): 0.25}
    )
    assert "given twice" in sweepmap("report", "a/results.h5", "./a/results.h5", cwd=tmp_path, status=2).stderr


def test_two_trained_jobs_give_differences_and_curves_of_the_training_loss(tmp_path):
    settings = {"epochs": 2, "subsample.count": 302, "batch_size": 1, "record_train": "none"}
    for name, rate in {"slow": 1e-4, "fast": 1e-3}.items():
        run(
            write_job(tmp_path, {"seed": [1, 2]}, name, optimizer={"lr": rate}, **settings),
            tmp_path / "out",
            env=NO_DRAWING,
        )
    questions = [
        {"table": "t", "metric": ["loss", "train_loss"], "baseline": {"job": "slow"}, "select": "last"},
        {"curve": "c", "metric": "train_loss", "x": "step", "scale": "log", "y_scale": "log"},
    ]
    (tmp_path / "q.yaml").write_text(json.dumps({"report": questions}))
    sweepmap("report", "out/slow/results.h5", "out/fast/results.h5", "--job", "q.yaml", cwd=tmp_path, env=NO_DRAWING)
    curves = {}
    for name in ("slow", "fast"):
        with results(tmp_path / "out", name) as file:
            curves[name] = np.mean([[own[f"curves/{e}/loss"][:] for e in (1, 2)] for own in file["runs"].values()], 0)
    lines = read_csv(tmp_path / "report/c.csv", job="fast")
    assert [int(line["step"]) for line in lines] == list(range(2, 605, 2))
    assert [float(line["mean"]) for line in lines] == pytest.approx(curves["fast"].reshape(-1, 2).mean(1), rel=1e-5)
    assert "mean of 2 steps" in (tmp_path / "report/c.caption.md").read_text()
    spec = json.loads((tmp_path / "report/c.vl.json").read_text())
    assert [spec["concat"][0]["encoding"][axis]["scale"]["type"] for axis in "xy"] == [
        "log",
        "log",
    ] and "title" not in spec
    (line,) = read_csv(tmp_path / "report/t.csv", job="fast", metric="train_loss")
    assert float(line["difference"]) == pytest.approx(curves["fast"][1].mean() - curves["slow"][1].mean(), abs=1e-5)


def test_best_of_chooses_on_the_mean_of_dev_for_each_other_axis(tmp_path):
    results = with_sets(Results(tmp_path))
    table = {("a", 1): (0.9, 0.6), ("a", 2): (0.8, 0.8), ("b", 1): (0.7, 0.7), ("b", 2): (0.6, 0.7)}
    for (way, rate), on_dev in table.items():
        add_runs(results, [{"dev": own, "test": 1.5 - np.mean(on_dev)} for own in on_dev], way=way, rate=rate)
    entry = {"table": "t", "best_of": ["rate"], "dataset": "test", "baseline": {"way": "a"}}
    for select in ["dev", "last", {"dataset": "test"}]:
        report = results.report([entry | {"select": select}])
        assert [(line["way"], line["best_of"], float(line["mean"])) for line in report.csv("t")] == [
            ("a", "rate=2", 0.7),
            ("b", "rate=1", 0.8),
        ]
        assert float(report.line("t", way="b")["difference"]) == pytest.approx(0.1)
        assert "rate=2 for way=a; rate=1 for way=b" in report.printed
    assert "cannot also have a place" in results.report([entry | {"rows": "rate"}], status=2).errors


def test_an_entry_has_groups_of_its_own(tmp_path):
    results = with_sets(Results(tmp_path))
    add_runs(results, [{"dev": 0.8}])
    worst = {"metric": "worst_group_accuracy"}
    report = results.report([{"table": "halves", "groups": "half"} | worst, {"table": "labels"} | worst])
    assert [float(report.line(name)["mean"]) for name in ("halves", "labels")] == [0.6, 0.8]


def test_the_best_is_bold_and_one_fault_has_one_footnote(tmp_path, compile_latex):
    results = with_sets(Results(tmp_path))
    add_runs(results, [{"dev": 0.9, "test": 0.6}, {"dev": 0.5, "test": 0.62}], way="a")
    add_runs(results, [{"dev": 0.8, "test": 0.55}, {"dev": 0.8, "test": 0.55}], way="b")
    report = results.report([{"table": "t", "metric": ["accuracy", "loss"], "bold": True}])
    rows = [line.split("|")[2:-1] for line in report.text("t.md").splitlines() if line.startswith(("| a", "| b"))]
    assert [["**" in cell for cell in row] for row in rows] == [[False, False, True, True], [True, True, False, False]]
    assert r"\textbf{80.0 (0.0)}" in report.text("t.tex")
    assert report.printed.count("is at chance on dev") == 1
    assert "the ranges are 50.0 to 90.0; 0.327 to 1.127; 60.0 to 62.0;" in report.printed
    compile_latex(report.folder)


def test_a_job_of_one_run_is_a_baseline_for_every_cell_and_seed_of_another(tmp_path):
    for name in ("mine", "fixed"):
        (tmp_path / name).mkdir()
    mine, fixed = (with_sets(Results(tmp_path / name)) for name in ("mine", "fixed"))
    for size, accuracies in {1: (0.7, 0.8), 2: (0.9, 0.8), 3: (0.5, 0.5)}.items():
        add_runs(mine, [{"dev": accuracy} for accuracy in accuracies], size=size)
    fixed.run({"dev": [logits_with_accuracy(GOLD, 0.6)]}, axes={"model": "theirs"}, dev="dev")
    entry = {"baseline": {"job": "fixed"}, "where": {"size": [1, 2]}}
    (tmp_path / "q.yaml").write_text(json.dumps({"report": [{"table": "t"} | entry, {"errors": "e"} | entry]}))
    done = sweepmap("report", mine.path, fixed.path, "--job", "q.yaml", cwd=tmp_path, env=NO_DRAWING)
    assert [float(line["difference"]) for line in read_csv(tmp_path / "report/t.csv", job="mine")] == pytest.approx(
        [0.15, 0.25]
    )
    assert len(read_csv(tmp_path / "report/e.csv", size=2, list="mended")) == 20
    assert "as a fixed reference" in done.stdout


def test_a_difference_says_how_many_pairs_it_has_if_the_baseline_has_more_seeds(tmp_path):
    results = with_sets(Results(tmp_path))
    add_runs(results, [{"dev": 0.7}, {"dev": 0.8}, {"dev": 0.9}], way="old")
    add_runs(results, [{"dev": 0.8}, {"dev": 0.85}], way="new")
    assert "(2 pairs)" in results.report([{"table": "t", "baseline": {"way": "old"}}]).printed


def test_settings_that_share_no_step_are_lines_of_their_own(tmp_path):
    report = [{"curve": "c", "x": "step"}]
    run(write_job(tmp_path, {"batch_size": [30, 70]}, report=report, epochs=2), tmp_path, env=NO_DRAWING)
    (panel,) = json.loads((tmp_path / "job/report/c.vl.json").read_text())["concat"]
    assert sorted((point["color"], point["x"]) for point in panel["data"]["values"]) == [
        ("30", 17),
        ("30", 34),
        ("70", 8),
        ("70", 16),
    ]
