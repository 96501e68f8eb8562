"""Published predictions, logits and dynamics give their published scores."""

import csv
import gzip
import json

import numpy as np
import pytest
from scipy import stats
from support.results_file import NLI, TWO

PUBLISHED_ORDER = ["contradiction", "entailment", "neutral"]
HEURISTICS = ["lexical_overlap", "subsequence", "constituent"]


def read_table(path, **dialect):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def read_tsv(path):
    return read_table(path, delimiter="\t", quoting=csv.QUOTE_NONE)


@pytest.fixture
def hans(results, shared_data):
    rows = read_tsv(shared_data / "hans/heuristics_evaluation_set.txt.gz")
    results.dataset(
        "hans",
        [TWO.index(row["gold_label"]) for row in rows],
        texts=[(row["sentence1"], row["sentence2"]) for row in rows],
        heuristic=[row["heuristic"] for row in rows],
    )
    return rows


def test_published_logits_give_the_published_accuracies(results, hans, shared_data):
    logits = {}
    with gzip.open(shared_data / "oracles/instability/bert_seed1.hans.logits.json.gz") as file:
        logits["hans"] = [json.load(file)]
    for name, stem in [("matched", "mnli"), ("mismatched", "mnli-mm")]:
        rows = read_tsv(shared_data / f"mnli/dev_{name}.tsv.gz")
        results.dataset(name, [NLI.index(row["gold_label"]) for row in rows], NLI)
        logits[name] = [json.loads((shared_data / f"oracles/instability/bert_seed1.{stem}.logits.json").read_text())]
    results.run(logits, PUBLISHED_ORDER)
    report = results.report()
    assert report.value(dataset="hans") == 0.6055
    assert report.value(dataset="matched") == 0.8484971981660724
    assert report.value(dataset="mismatched") == 0.8485557363710333


@pytest.mark.parametrize(
    ("file", "expected", "overall"),
    [
        ("bert_preds.txt", [0.9464, 0.9932, 0.9844, 0.1640, 0.0386, 0.1612], 0.5480),
        ("decomp_attn_heur_preds.txt", [0.9892, 0.9956, 0.9666, 0.0082, 0.0238, 0.0330], 0.5027),
        ("esim_heur_preds.txt", [0.9820, 0.9978, 0.9852, 0.0098, 0.0180, 0.0080], 0.5001),
        ("spinn_preds_heur.txt", [0.9578, 0.9556, 0.9318, 0.0214, 0.0590, 0.1052], 0.5051),
    ],
)
def test_published_predictions_give_the_hans_breakdown(results, hans, shared_data, file, expected, overall):
    predicted = {row["pairID"]: row["gold_label"] for row in read_table(shared_data / "oracles/hans" / file)}
    results.run({"hans": [[predicted[row["pairID"]] for row in hans]]})
    report = results.report("[{table: t, slice: label & heuristic}]")
    lines = [report.line("t", slice=f"label={label}&heuristic={name}") for label in TWO for name in HEURISTICS]
    assert [float(line["mean"]) for line in lines] == expected
    assert {line["n"] for line in lines} == {"5000"}
    assert round(report.value(), 4) == overall
    assert not report.csv("metrics", metric="loss")


def test_tags_find_the_heuristics_that_hans_was_built_on(results, hans):
    results.run({"hans": [np.zeros(len(hans), dtype=int)]})
    report = results.report("[{table: t, slice: [heuristic & subsequence, lexical_overlap, minority]}]")
    rows = {line["slice"]: int(line["n"]) for line in report.csv("t")}
    assert rows["lexical_overlap=support"] == rows["lexical_overlap=contradict"] == rows["minority"] == 15000
    assert rows["heuristic=lexical_overlap&subsequence=none"] == 10000
    for name in ["subsequence", "constituent"]:
        assert rows[f"heuristic={name}&subsequence=support"] == rows[f"heuristic={name}&subsequence=contradict"] == 5000


def test_the_ood_authors_dynamics_give_their_variability_and_correlations(results, shared_data):
    rows = read_table(shared_data / "oracles/ood_cartography/debug_score.csv.gz")
    gold = np.array([row["gold_label"] != "entailment" for row in rows], dtype=int)
    confidence, variability = (
        np.array([json.loads(row[key]) for row in rows]) for key in ["confidence", "variability"]
    )
    m2 = np.array([float(row["m2"]) for row in rows])
    p = np.diff(confidence * np.arange(1, 21), prepend=0).T
    logits = np.log(np.where(gold[:, None] == [0, 1], p[..., None], 1 - p[..., None]))
    results.dataset("rte", gold, m2=m2)
    results.run({"rte": logits}, train="rte")

    report = results.report("[{map: m, epoch: [2, 20]}, {correlation: c, control: 0}]")
    for epoch in [2, 20]:
        ours = [float(line["variability"]) for line in report.csv("m", epoch=epoch)]
        assert ours == pytest.approx(variability[:, epoch - 1], abs=1e-7)  # Logits are stored as float32.
    found = {line["class"]: float(line["mean"]) for line in report.csv("c", epoch=20)}
    assert {key: round(value, 3) for key, value in found.items()} == {
        "all": -0.189,
        "entailment": 0.393,
        "not_entailment": -0.583,
    }
    assert found["all"] == pytest.approx(stats.spearmanr(m2, confidence[:, -1]).statistic, abs=1e-6)
