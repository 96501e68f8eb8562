"""Whatever metric chooses, the table, the kept weights, `tune` and the exports take the same moment."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax, softmax
from sklearn import metrics
from support.results_file import read_csv
from support.sweeps import NO_DRAWING, cells, results, rows_of, run, status_of, sweepmap, write_job

RATES = [3e-4, 3e-3]


def calibration_error(gold, logits, _):
    confidence = softmax(logits, 1).max(1)
    gaps = pd.Series(confidence - (logits.argmax(1) == gold)).groupby(np.ceil(confidence * 15)).sum()
    return gaps.abs().sum() / len(gold)


def of_labels(function, **options):
    return lambda gold, logits, _: function(gold, logits.argmax(1), **options)


# Higher is better.
REFERENCES = {
    "accuracy": of_labels(metrics.accuracy_score),
    "summed_accuracy": of_labels(metrics.accuracy_score),
    "f1": of_labels(metrics.f1_score),
    "macro_f1": of_labels(metrics.f1_score, average="macro"),
    "mcc": of_labels(metrics.matthews_corrcoef),
    "balanced_accuracy": of_labels(metrics.balanced_accuracy_score),
    "worst_group_accuracy": lambda gold, logits, _: metrics.recall_score(gold, logits.argmax(1), average=None).min(),
    "roc_auc": lambda gold, logits, _: metrics.roc_auc_score(gold, np.diff(logits)),
    "average_precision": lambda gold, logits, _: metrics.average_precision_score(gold, np.diff(logits)),
    "consistency": lambda gold, logits, pairs: pd.Series(logits.argmax(1) == gold).groupby(pairs).all().mean(),
    "loss": lambda gold, logits, _: log_softmax(logits, 1)[np.arange(len(gold)), gold].mean(),
    "brier": lambda gold, logits, _: -((softmax(logits, 1) - np.eye(2)[gold]) ** 2).sum(1).mean(),
    "ece": lambda *arguments: -calibration_error(*arguments),
}


def write_sets(folder, rng):
    """Two labels, with a fifth of them wrong, so that the metrics disagree. Returns dev's labels and pairs."""
    rows = pd.DataFrame(rows_of("toy_train")).sample(460, random_state=rng)
    frame = pd.DataFrame({"premise": rows.text_a, "hypothesis": rows.text_b, "pair": np.arange(460) // 3})
    frame["label"] = ((rows.label == "entailment") ^ (rng.random(460) < 0.2)).astype(int)
    frame[:400].to_csv(folder / "train.csv", index=False)
    frame[400:].to_csv(folder / "val.csv", index=False)
    return frame.label[400:].to_numpy(), frame.pair[400:].to_numpy()


def moments_of(group):
    """Dev's logits by step."""
    found = {int(step): own["val/logits"][:] for step, own in group["steps"].items()}
    found |= {int(own.attrs["steps"]): own["val/logits"][:] for own in group["epochs"].values()}
    return dict(sorted(found.items()))


def test_every_metric_that_can_choose_has_a_reference():
    schema = json.loads(sweepmap("schema").stdout)
    assert set(re.search(r'"enum": (\["accuracy".*?\])', json.dumps(schema))[1].strip('[]"').split('", "')) == set(
        REFERENCES
    )


@pytest.mark.parametrize("seed", [1, 2])
def test_all_take_the_same_moment(tmp_path, seed):
    gold, pairs = write_sets(tmp_path, np.random.default_rng(seed))
    out = tmp_path / "out"
    settings = {"train": "train.csv", "dev": "val.csv", "epochs": 4, "eval_every": 0.5, "seed": seed, "dropout": 0}
    settings |= {"keep_weights": "best", "optimizer": {}, "batch_size": 16}
    by = {name: {"select_by": name} | ({"cluster": "pair"} if name == "consistency" else {}) for name in REFERENCES}
    run(write_job(tmp_path, {"by": by}, sections={"tune": {"optimizer.lr": RATES}}, **settings), out, env=NO_DRAWING)
    run(write_job(tmp_path, {"optimizer.lr": RATES}, name="all", **settings), out, env=NO_DRAWING)
    with results(out, "all") as file:
        logits = {
            (cell["axes"]["optimizer.lr"], step): values
            for cell in cells(file)
            for step, values in moments_of(file["runs"][cell["run"]]).items()
        }
    with results(out) as file:
        tuned = {cell["axes"]["by"]: cell["tuned"]["optimizer.lr"] for cell in cells(file)}

    stored = out / "job/results.h5"
    sweepmap("export", "model", stored, "--out", tmp_path / "model-{by}")
    sweepmap("export", "rows", stored, "--out", tmp_path / "rows.csv")
    models = {name: {"model": str(tmp_path / f"model-{name}")} for name in REFERENCES}
    run(write_job(tmp_path, {"by": models}, name="again", epochs=0, train=None, dev="val.csv"), out, env=NO_DRAWING)
    with results(out, "again") as file:
        again = {cell["axes"]["by"]: file[f"runs/{cell['run']}/epochs/0/val/logits"][:] for cell in cells(file)}

    chosen = set()
    for name, reference in REFERENCES.items():
        standings = {
            place: [round(one(gold, values.astype("f8"), pairs), 10) for one in (reference, REFERENCES["accuracy"])]
            for place, values in logits.items()
        }
        rate, step = best = max(standings, key=standings.get)
        chosen.add(best)
        assert tuned[name] == rate, name
        assert {line["step"] for line in read_csv(out / "job/report/metrics.csv", by=name, selected=1)} == {
            str(step)
        }, name
        assert {line["step"] for line in read_csv(tmp_path / "rows.csv", by=name)} == {str(step)}, name
        np.testing.assert_allclose(again[name], logits[best], atol=1e-5, err_msg=name)
    assert len(chosen) > 2


def test_status_shows_the_metric_that_chooses_also_after_the_job_has_changed_it(tmp_path):
    gold, pairs = write_sets(tmp_path, np.random.default_rng(3))
    job = write_job(tmp_path, train="train.csv", dev="val.csv", epochs=1)
    for name in ["roc_auc", "mcc"]:
        run(job, tmp_path / "out", "--set", f"select_by={name}", env=NO_DRAWING)
        with results(tmp_path / "out") as file:
            logits = file[f"runs/{cells(file)[0]['run']}/epochs/1/val/logits"][:].astype("f8")
        (shown,) = status_of(tmp_path / "out")["runs"]
        assert (shown["dev_metric"], shown["dev_score"]) == (name, pytest.approx(REFERENCES[name](gold, logits, pairs)))
        assert shown["dev_accuracy"] == pytest.approx(np.mean(logits.argmax(1) == gold))
        assert f"dev {name}" in sweepmap("status", tmp_path / "out").stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"select_by": "roc_auc", "dev": "toy_dev"}, "roc_auc is for two labels"),
        ({"select_by": "consistency"}, "Name it with cluster"),
        ({"select_by": "consistency", "cluster": "pear"}, "no column or feature 'pear'"),
        ({"select_by": "auroc"}, "select_by"),
        ({"select_by": "mcc", "hold_out": {"count": 1}, "dev": "toy_dev"}, "all rows of dev have one label"),
    ],
)
def test_plan_refuses_a_metric_that_dev_cannot_give(tmp_path, settings, message):
    assert message in sweepmap("plan", write_job(tmp_path, **settings), status=2).stderr


def test_held_out_rows_are_consistent_or_not_without_their_trained_mates(tmp_path):
    write_sets(tmp_path, np.random.default_rng(4))
    rows = pd.read_csv(tmp_path / "train.csv")
    settings = {"train": "train.csv", "dev": "train.csv", "hold_out": {"count": 100}, "epochs": 1}
    entries = [{"table": "t", "metric": "consistency"}]
    run(
        write_job(tmp_path, report=entries, select_by="consistency", cluster="pair", **settings),
        tmp_path / "out",
        env=NO_DRAWING,
    )
    with results(tmp_path / "out") as file:
        (group,) = file["runs"].values()
        held_out = group["held_out/train"][:]
        logits = group["epochs/1/train/logits"][:][held_out]
    expected = REFERENCES["consistency"](rows.label.to_numpy()[held_out], logits, rows.pair.to_numpy()[held_out])
    assert float(read_csv(tmp_path / "out/job/report/t.csv")[0]["mean"]) == pytest.approx(expected)
    assert status_of(tmp_path / "out")["runs"][0]["dev_score"] == pytest.approx(expected)
