"""The metrics that benchmarks use, against scikit-learn and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax
from sklearn import metrics
from support.results_file import NLI, Report, logits_for, logits_with_accuracy
from support.sweeps import NO_DRAWING, sweepmap

TOXIC = ["fine", "toxic"]


def means(report, name="t", by="metric", **wanted):
    return {line[by]: float(line["mean"] or "nan") for line in report.csv(name, **wanted)}


def two_classes(results, gold, logits, labels=TOXIC, **columns):
    results.dataset("d", gold, labels, task="other", positive="", **columns)
    results.run({"d": [logits]}, labels)


@pytest.mark.parametrize("digits", [0, 6], ids=["with ties", "without"])
def test_metrics_of_two_classes_in_each_slice(results, rng, digits):
    gold = (rng.random(600) < 0.2).astype(int)
    gold[:20] = -1
    genre = rng.choice(["a", "b"], 600)
    logits = (rng.normal(size=(600, 2)) + np.eye(2)[gold]).round(digits).astype("f4")
    two_classes(results, gold, logits, genre=genre)
    report = results.report(
        "[{table: t, slice: [all, genre], metric: [f1, balanced_accuracy, roc_auc, average_precision]}]"
    )
    for name, mask in [("all", gold >= 0), ("genre=b", (gold >= 0) & (genre == "b"))]:
        truth, own = gold[mask], logits[mask].astype("f8")
        assert means(report, slice=name) == pytest.approx(
            {
                "f1": metrics.f1_score(truth, own.argmax(1)),
                "balanced_accuracy": metrics.balanced_accuracy_score(truth, own.argmax(1)),
                "roc_auc": metrics.roc_auc_score(truth, own[:, 1] - own[:, 0]),
                "average_precision": metrics.average_precision_score(truth, own[:, 1] - own[:, 0]),
            },
            rel=1e-12,
        )
    assert "F1 on d is that of toxic." in report.printed and "ROC AUC on d is that of toxic." in report.printed


def test_rows_are_ranked_where_their_probabilities_round_to_one(results):
    two_classes(results, [0, 0, 1, 1], [[0, 50], [0, 60], [0, 70], [0, 80]])
    assert means(results.report("[{table: t, metric: roc_auc}]")) == {"roc_auc": 1}


@pytest.mark.parametrize(
    ("labels", "asked", "label"),
    [
        (["0", "1"], "", 1),
        (["hate", "not hate"], "", 0),
        (["hate", "nonhate"], "", 0),
        (["non-toxic", "toxic"], "", 1),
        (["yes", "no"], "", 0),
        (TOXIC, "fine", 0),
    ],
)
def test_f1_on_two_classes_is_of_one_that_is_named(results, labels, asked, label):
    gold, predicted = [0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0]
    two_classes(results, gold, logits_for(predicted), labels)
    report = results.report([{"table": "t", "metric": "f1"} | ({"positive": asked} if asked else {})])
    assert means(report)["f1"] == pytest.approx(metrics.f1_score(gold, predicted, pos_label=label))
    assert f"F1 on d is that of {labels[label]}." in report.printed


def test_on_three_labels_a_ranking_is_of_the_one_asked_for(results, rng):
    gold = rng.integers(0, 3, 300)
    logits = (rng.normal(size=(300, 3)) + np.eye(3)[gold]).astype("f4")
    results.dataset("d", gold, NLI)
    results.run({"d": [logits]}, NLI)
    assert "Set positive to one of entailment" in results.report("[{table: t, metric: roc_auc}]", status=2).errors
    assert (
        "no set of this entry has the label 'x'"
        in results.report("[{table: t, metric: f1, positive: x}]", status=2).errors
    )
    assert "metric of one class" in results.report("[{table: t, positive: neutral}]", status=2).errors
    found = means(results.report("[{table: t, metric: [roc_auc, f1], positive: neutral}]"))
    assert found["roc_auc"] == pytest.approx(metrics.roc_auc_score(gold == 1, softmax(logits.astype("f8"), 1)[:, 1]))
    assert found["f1"] == pytest.approx(metrics.f1_score(gold == 1, logits.argmax(1) == 1))


def test_the_bootstrap_of_a_ranking_has_the_error_of_resampled_rows(results, rng):
    gold = rng.integers(0, 2, 400)
    logits = (rng.normal(size=(400, 2)) + np.eye(2)[gold]).astype("f4")
    two_classes(results, gold, logits)
    line = results.report("[{table: t, metric: roc_auc, interval: bootstrap, draws: 2000}]").line("t")
    draws = [metrics.roc_auc_score(gold[rows], np.diff(logits[rows])) for rows in rng.integers(0, 400, (600, 400))]
    assert float(line["se"]) == pytest.approx(np.std(draws), rel=0.1)


@pytest.mark.parametrize("kind", [str, float])
def test_consistency_is_the_share_of_clusters_that_are_all_right_and_a_blank_is_its_own(results, rng, kind):
    gold, pair = rng.integers(0, 2, 500), rng.integers(0, 150, 500).astype(float)
    pair[:100] = np.nan
    predicted = np.where(rng.random(500) < 0.8, gold, 1 - gold)
    column = pair if kind is float else ["" if np.isnan(one) else f"review {one}" for one in pair]
    two_classes(results, gold, logits_for(predicted), pair=column)
    clusters = np.where(np.isnan(pair), -1 - np.arange(500), pair)
    expected = pd.Series(gold == predicted).groupby(clusters).all()
    line = results.report("[{table: t, metric: consistency, cluster: pair, interval: bootstrap}]").line("t")
    assert float(line["mean"]) == pytest.approx(expected.mean())
    assert float(line["se"]) == pytest.approx(expected.sem(), rel=0.1)
    assert "Name it with cluster" in results.report("[{table: t, metric: consistency}]", status=2).errors


@pytest.mark.parametrize("rows", [100, 119, 121])
@pytest.mark.parametrize("labels", ["all", "some", "none"])
def test_detection_needs_no_label(results, rng, rows, labels):
    dev, other = rng.normal(0, 2, (rows, 3)).astype("f4"), rng.normal(0, 1, (80, 3)).astype("f4")
    genre = np.array(["a", "b"] * 40)
    results.dataset("dev", rng.integers(0, 3, rows), NLI)
    gold = {"all": np.zeros(80, int), "some": np.arange(80) % 4 - 1, "none": np.full(80, -1)}[labels]
    results.dataset("other", gold, NLI, genre=genre)
    results.run({"dev": [dev], "other": [other]}, NLI, dev="dev")
    asked = "metric: [accuracy, auroc, energy_auroc, fpr95], interval: bootstrap"
    report = results.report(f"[{{table: t, dataset: other, slice: [all, genre], {asked}}}]")
    for name, own in [("all", other), ("genre=a", other[genre == "a"])]:
        both, is_dev = np.vstack([dev, own]).astype("f8"), np.arange(rows + len(own)) < rows
        top = softmax(both, 1).max(1)
        false, true, _ = metrics.roc_curve(is_dev, top, drop_intermediate=False)
        found = means(report, slice=name)
        assert ("accuracy" in found) == (labels != "none")
        assert found["auroc"] == pytest.approx(metrics.roc_auc_score(is_dev, top))
        assert found["energy_auroc"] == pytest.approx(metrics.roc_auc_score(is_dev, logsumexp(both, 1)))
        assert found["fpr95"] == pytest.approx(false[np.argmax(true >= 0.95)])
        assert report.line("t", slice=name, metric="auroc")["n"] == str(len(own))
    assert "OOD detection AUROC" in report.printed


def test_no_interval_leaves_its_metrics_range(results):
    gold = np.arange(20) % 2
    results.dataset("d", gold)
    for mix, shares in [("a", [0.7, 0.95]), ("b", [1, 0.1])]:
        for seed, share in enumerate(shares):
            results.run({"d": [9 * logits_with_accuracy(gold, share)]}, axes={"mix": mix, "seed": seed})
    for interval in ["seeds", "bootstrap"]:
        report = results.report(
            [{"table": "t", "metric": ["accuracy", "ece", "mcc"], "baseline": {"mix": "a"}, "interval": interval}]
        )
        for metric, (least, most) in {"accuracy": (0, 1), "ece": (0, 1), "mcc": (-1, 1)}.items():
            line = report.line("t", mix="b", metric=metric)
            ends = [float(line[key]) for key in ["low", "high", "difference_low", "difference_high"]]
            assert ends == [least, most, least - most, most - least]


def test_a_dev_set_with_no_error_gives_no_temperature(results):
    gold = np.arange(40) % 2
    results.dataset("dev", gold)
    results.dataset("test", gold)
    results.run({"dev": [logits_for(gold)], "test": [logits_with_accuracy(gold, 0.8)]}, dev="dev")
    report = results.report("[{table: t, dataset: test, metric: [temperature, scaled_loss, loss]}]")
    assert {line["metric"] for line in report.csv("t") if line["mean"]} == {"loss"}
    assert "no temperature on test: it needs logits of the head that scores dev, and an error on dev" in report.printed


def test_imported_logits_of_another_task_are_told_from_dev(tmp_path, rng):
    logits = {}
    for name, labels in [("val", TOXIC), ("reviews", ["bad", "mixed", "good"])]:
        rows = pd.DataFrame({"text": [f"{name} {row}" for row in range(60)], "label": rng.choice(labels, 60)})
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
        logits[name] = rng.normal(size=(60, 2)).astype("f4")
        np.save(tmp_path / f"{name}.npy", logits[name])
    (tmp_path / "job.yaml").write_text("report: [{table: t, metric: auroc}]")
    arguments = [
        "import",
        "--classes",
        "fine,toxic",
        "--dev",
        "val.csv",
        "val.npy",
        "--eval",
        "reviews.csv",
        "reviews.npy",
    ]
    assert "do not fit reviews" in sweepmap(*arguments, "--out", "r.h5", cwd=tmp_path, status=2).stderr
    sweepmap(*arguments, "--out", "r.h5", "--job", "job.yaml", cwd=tmp_path)
    sweepmap("report", "r.h5", cwd=tmp_path, env=NO_DRAWING)
    top = softmax(np.vstack(list(logits.values())).astype("f8"), 1).max(1)
    expected = metrics.roc_auc_score(np.arange(120) < 60, top)
    assert means(Report(tmp_path / "report", "", "")) == pytest.approx({"auroc": expected})
