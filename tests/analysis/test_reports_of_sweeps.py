"""Reports and exports where a sweep's features meet."""

import subprocess

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score
from support.results_file import Report, read_csv
from support.sweeps import NO_DRAWING, cells, command, logits_of, results, run, sweepmap, write_job


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def report_of(job, out, *arguments):
    done = run(job, out, *arguments, env=NO_DRAWING)
    return Report(out / "job/report", done.stdout, done.stderr)


def test_a_set_of_another_task_is_told_from_dev_and_has_no_accuracy(tmp_path, out):
    settings = {"eval": ["toy_aux_paraphrase"], "epochs": 1}
    assert "metric such as auroc" in run(write_job(tmp_path, **settings), out, status=2).stderr
    entries = [{"table": "t", "metric": ["accuracy", "auroc"]}, {"map": "m"}, {"errors": "e"}]
    report = report_of(write_job(tmp_path, report=entries, **settings), out)
    top = {name: softmax(values.astype("f8"), 1).max(1) for (_, _, name), values in logits_of(out).items()}
    dev, other = top["toy_challenge"], top["toy_aux_paraphrase"]
    line = report.line("t", dataset="toy_aux_paraphrase")
    assert line["metric"] == "auroc"
    assert float(line["mean"]) == pytest.approx(
        roc_auc_score(np.arange(len(dev) + len(other)) < len(dev), [*dev, *other])
    )
    assert "can only be told from dev" in report.printed
    assert not any(report.csv(name, dataset="toy_aux_paraphrase") for name in ["metrics", "m", "e"])
    sweepmap("export", "rows", out / "job/results.h5", "--out", tmp_path / "rows.csv")
    lines = read_csv(tmp_path / "rows.csv", dataset="toy_aux_paraphrase")
    assert [float(line["p_" + line["prediction"]]) for line in lines] == pytest.approx(other)
    assert {line["correct"] for line in lines} == {""}


def test_a_set_that_another_head_scores_is_not_told_from_dev(tmp_path, out):
    sets = {"aux": ["toy_aux_paraphrase"], "eval": ["toy_aux_paraphrase"]}
    report = report_of(write_job(tmp_path, report=[{"table": "t", "metric": "auroc"}], epochs=1, **sets), out)
    assert report.line("t")["mean"] == ""
    assert "it needs logits of the head that scores dev" in report.printed


def test_a_value_that_set_left_out_is_a_note_and_any_other_a_mistake(tmp_path, out):
    job = write_job(tmp_path, {"seed": [1, 2]}, eval=["toy_train"])
    report_of(job, out, "--set", "seed=1", "--set", "eval=none", "--set", "epochs=1")
    questions = tmp_path / "questions.yaml"
    for keys, status, text in [
        ("where: {seed: 2}", 0, "No run has seed=2"),
        ("dataset: toy_train", 0, "no dataset toy_train"),
        ("epoch: 3", 0, "no such epoch"),
        ("where: {seed: 3}", 2, "the axis seed has no value '3'"),
    ]:
        questions.write_text(f"report: [{{table: t, {keys}}}]")
        done = sweepmap("report", out / "job/results.h5", "--job", questions, status=status, env=NO_DRAWING)
        assert text in done.stdout + done.stderr
    mistaken = write_job(tmp_path, report=[{"table": "t", "where": {"seed": 3}}])
    assert "the axis seed has no value '3'" in sweepmap("plan", mistaken, status=2).stderr
    with results(out) as file:
        (tmp_path / "stored.yaml").write_text(file.attrs["job"])
    sweepmap("plan", tmp_path / "stored.yaml")


def test_a_late_set_leaves_the_other_maps_whole_and_has_no_regions(tmp_path, out):
    job = write_job(tmp_path, report=[{"map": "m"}, {"correlation": "c"}], keep_weights="last")
    before = report_of(job, out).csv("m")
    report = report_of(job, out, "--set", "eval=[toy_train]")
    assert [line for line in report.csv("m") if line["dataset"] != "toy_train"] == before
    assert {(line["epoch"], line["variability"]) for line in report.csv("m", dataset="toy_train")} == {("3", "0")}
    assert "toy_train is mapped over epoch 3 alone" in report.text("m.caption.md").replace("\\", "")
    region = ["--region", "ambiguous", "--fraction", "33%", "--dataset", "toy_train", "--out", tmp_path / "third.jsonl"]
    assert "over epoch 3 alone" in sweepmap("export", "region", out / "job/results.h5", *region, status=2).stderr


def test_seeds_that_differ_in_their_steps_each_have_a_line(tmp_path, out):
    entries = [{"curve": "c", "x": "step"}]
    job = write_job(tmp_path, {"method": ["plain", "jtt"], "seed": [1, 2]}, report=entries, epochs=2, batch_size=8)
    report = report_of(job, out)
    steps = [[line["step"] for line in report.csv("c", method="jtt", seed=seed)] for seed in [1, 2]]
    assert len(steps[0]) == len(steps[1]) == 2 and steps[0] != steps[1]
    assert "Each seed stands alone" in report.text("c.caption.md")


@pytest.mark.parametrize("aux", ["toy_aux_paraphrase", "toy_train"], ids=["own head", "same head"])
def test_the_training_loss_is_the_targets_alone(tmp_path, out, aux):
    entries = [{"curve": "e", "metric": "train_loss"}, {"curve": "s", "metric": "train_loss", "x": "step"}]
    settings = {"aux": [aux], "epochs": 1, "record_train": "during", "batch_size": 20}
    job = write_job(tmp_path, report=entries, **settings)
    report = report_of(job, out)
    # Logits that were recorded during the epoch are those that were trained on.
    expected = report.value(dataset="toy_dev", metric="loss")
    assert float(report.line("e")["mean"]) == pytest.approx(expected, rel=1e-5)
    assert np.mean([float(line["mean"]) for line in report.csv("s")]) == pytest.approx(expected, rel=1e-5)


def test_training_rows_are_not_exported_from_within_an_epoch(tmp_path, out):
    settings = {"dev": "toy_dev", "hold_out": {"count": 20}, "epochs": 1, "eval_every": 0.1}
    report_of(write_job(tmp_path, {"seed": [1, 2, 3]}, **settings), out)
    for kind, name in [("rows", "rows.csv"), ("predictions", "{seed}.jsonl")]:
        export = ["export", kind, out / "job/results.h5", "--dataset", "train", "--out", tmp_path / name]
        assert "scored only at an epoch's end" in sweepmap(*export, status=2).stderr
        sweepmap(*export, "--epoch", "last", "--force")
    assert {line["seed"] for line in read_csv(tmp_path / "rows.csv")} == {"1", "2", "3"}


def test_parquet_that_the_system_refuses_names_the_cause_as_csv_does(tmp_path, out):
    report_of(write_job(tmp_path, epochs=1), out)
    for name in ["rows.csv", "rows.parquet"]:
        export = command(["export", "rows", out / "job/results.h5", "--out", tmp_path / name])
        limited = ["bash", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$@"', "-", *export]
        done = subprocess.run(limited, capture_output=True, text=True)
        assert done.returncode == 2 and "File too large" in done.stderr
    assert not list(tmp_path.glob("*rows*"))


def test_the_appendix_says_what_was_run(tmp_path, out, compile_latex):
    tune = {"tune": {"batch_size": [16, 64]}}
    job = write_job(
        tmp_path,
        {"method": ["plain", "jtt"], "seed": [1, 2]},
        report=[{"appendix": "a"}],
        sections=tune,
        epochs=1,
        subsample={"count": 400},
    )
    report = report_of(job, out)
    text = report.text("a.md").replace("\\", "")
    with results(out) as file:
        assert (
            f"| toy_dev | train | {len(file['datasets/toy_dev/label'])} | {file['datasets/toy_dev'].attrs['sha256']} |"
            in text
        )
        for cell in cells(file):
            assert cell["settings"]["batch_size"] == cell["tuned"]["batch_size"]
            assert f"| method={cell['axes']['method']} | batch_size | 16, 64 | {cell['tuned']['batch_size']} |" in text
        runs = {run for cell in cells(file) for run in [cell["run"], *cell.get("builds_on", {}).values()]}
        assert f"| {len(runs)} | under 0.01 |" in text
    assert all(
        line in text
        for line in ["| seed | 1, 2 |", "| optimizer.lr | 0.001 |", "| dropout | 0.5 |", "| toy | a folder |"]
    )
    assert "| subsample.count | 400 |" in text and "subsample.fraction" not in text
    assert "| select_by | accuracy (plain); worst_group_accuracy (jtt) |" in text
    assert "| epochs | 2 |" in text.split("Settings of stage jtt.first")[1]
    compile_latex(report.folder)


def test_the_appendix_gives_what_a_run_that_only_scores_has_read(tmp_path, out):
    stages = {"stages": {"first": {"epochs": 1, "max_length": 32, "input": "text_b"}}}
    job = write_job(tmp_path, report=[{"appendix": "a"}], sections=stages, epochs=0, start_from="first")
    own = report_of(job, out).text("a.md").split("Settings of stage")[0]
    assert "| max_length | 32 |" in own and "| input | text_b |" in own
