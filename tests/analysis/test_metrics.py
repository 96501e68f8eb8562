"""metrics.csv against NumPy and SciPy: labels, slices, the parts of a training set, and the choice of epoch."""

import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from sklearn.metrics import matthews_corrcoef
from support.results_file import NLI, TWO, logits_for, logits_with_accuracy


def f1(gold, predicted, label):
    right = np.sum((gold == label) & (predicted == label))
    return 2 * right / (np.sum(gold == label) + np.sum(predicted == label))


def test_every_default_line_agrees_with_numpy(results, rng):
    gold = rng.integers(-1, 3, 500)
    genre = rng.choice(["fiction", "travel"], 500)
    logits = rng.normal(0, 3, (2, 500, 3)).astype("f4")
    results.dataset("d", gold, NLI, genre=genre, unique=np.arange(500.0))
    results.run({"d": logits}, NLI)
    report = results.report()

    masks = {"all": gold >= 0} | {f"label={name}": gold == i for i, name in enumerate(NLI)}
    masks |= {f"genre={name}": (genre == name) & (gold >= 0) for name in ["fiction", "travel"]}
    expected = {}
    for epoch, values in enumerate(logits.astype("f8"), 1):
        for name, mask in masks.items():
            truth, predicted = gold[mask], values[mask].argmax(1)
            metrics = {"accuracy": np.mean(truth == predicted)}
            metrics["loss"] = -log_softmax(values[mask], 1)[np.arange(len(truth)), truth].mean()
            if not name.startswith("label"):
                metrics["f1"] = metrics["macro_f1"] = np.mean([f1(truth, predicted, label) for label in range(3)])
            expected |= {(str(epoch), name, metric): (value, mask.sum()) for metric, value in metrics.items()}
        by_label = [expected[str(epoch), f"label={name}", "accuracy"] for name in NLI]
        expected[str(epoch), "all", "worst_group_accuracy"] = min(by_label)

    lines = report.csv("metrics")
    assert list(lines[0]) == ["seed", "run", "epoch", "selected", "dataset", "slice", "metric", "value", "n"]
    found = {(line["epoch"], line["slice"], line["metric"]): (float(line["value"]), int(line["n"])) for line in lines}
    assert len(lines) == len(expected)
    assert found == {key: pytest.approx(value, rel=1e-12) for key, value in expected.items()}


@pytest.mark.parametrize(("labels", "predicts"), [(TWO, 2), (NLI, 3), (NLI, 1)])
def test_mcc_agrees_with_scikit_learn(results, rng, labels, predicts):
    gold = rng.integers(0, len(labels), 300)
    predicted = np.where(rng.random(300) < 0.5, gold, rng.integers(0, 3, 300)) % predicts
    results.dataset("d", gold, labels)
    results.run({"d": [logits_for(predicted, len(labels))]}, labels)
    found = results.report("[{table: t, metric: mcc}]").line("t")["mean"]
    assert float(found) == pytest.approx(matthews_corrcoef(gold, predicted), rel=1e-12)


def test_classes_meet_labels_by_name(results):
    results.dataset("d", [0], NLI)
    results.run({"d": [[[0, 1, 5]]]}, ["contradiction", "neutral", "ENTAILMENT"])
    assert results.report().value() == 1


def test_a_three_class_head_predicts_before_its_classes_are_merged(results):
    results.dataset("d", [1])
    results.run({"d": [np.log([[0.40, 0.35, 0.25]])]}, NLI)
    report = results.report()
    assert report.value() == 0
    assert report.value(metric="loss") == pytest.approx(-np.log(0.6))


def test_a_head_has_the_positive_label_of_the_set_that_it_learnt(results):
    results.dataset("mine", [0, 1], ["different", "same"], task="paraphrase", positive="same")
    results.dataset("paws", [0, 0, 1], ["paraphrase", "not_paraphrase"], task="paraphrase", positive="paraphrase")
    results.run({"paws": [logits_for([1, 1, 1])]}, ["different", "same"], train="mine")
    report = results.report()
    assert report.value() == 2 / 3
    assert report.value(metric="f1") == 0.8


def test_loss_is_exact_for_logits_far_apart(results):
    results.dataset("d", [0, 1])
    results.run({"d": [[[0, 2000], [-np.inf, 0]]]})
    assert results.report().value(metric="loss") == 1000


@pytest.mark.parametrize(
    ("outputs", "classes"),
    [
        (["entailment", "maybe"], None),
        (["entailment", "non-entailment"], None),
        ([0, 3], None),
        (logits_for([0, 1], 3), ["LABEL_0", "LABEL_1", "LABEL_2"]),
    ],
)
def test_predictions_of_labels_that_the_dataset_lacks_are_refused(results, outputs, classes):
    results.dataset("d", [0, 1], NLI)
    results.run({"d": [outputs]}, classes)
    assert "for d, whose labels are [entailment, neutral, contradiction]" in results.report(status=2).errors


def test_a_model_that_predicts_one_class_is_flagged(results):
    results.dataset("d", [0, 1, 2, 0], NLI)
    results.run({"d": [["entailment"] * 4]})
    assert "predicts one class on d" in results.report().printed


def test_accuracy_far_below_chance_asks_about_swapped_labels(results):
    gold = np.arange(200) % 2
    results.dataset("d", gold)
    results.run({"d": [logits_with_accuracy(gold, 0.1)]})
    assert "labels swapped?" in results.report().printed


def test_a_training_set_is_scored_on_its_trained_removed_and_held_out_rows_apart(results, rng):
    gold = rng.integers(0, 2, 100)
    logits = rng.normal(size=(3, 100, 2))
    logits[:, 90:] = np.nan
    parts = {"trained": range(50), "removed": range(50, 60), "held_out": range(60, 90)}
    results.dataset("d", gold)
    results.run({"d": logits}, train="d", dev="d", **parts)
    report = results.report("[{table: scored}, {table: parts, dataset: train, slice: [all, removed & label]}]")

    right = logits.argmax(2) == gold
    for name, rows in zip(["all", "removed", "held_out"], parts.values(), strict=True):
        assert [report.value(slice=name, epoch=epoch) for epoch in [1, 2, 3]] == list(right[:, rows].mean(1))
    best = right[:, 60:90].mean(1).argmax()
    assert report.value(selected=1) == float(report.line("parts", slice="all")["mean"]) == right[best, :50].mean()
    assert report.line("scored")["slice"] == "held_out"
    assert int(report.line("parts", slice=f"removed&label={TWO[1]}")["n"]) == gold[50:60].sum()


def test_bins_hold_the_rows_that_their_names_say(results, rng):
    height = rng.normal(10, 3, 400).round(1)
    gold, predicted = rng.integers(0, 2, (2, 400))
    results.dataset("d", gold, height=height, as_text=[str(value) for value in height])
    results.run({"d": [logits_for(predicted)]})
    report = results.report("[{table: a, slice: height, bins: {height: [8, 12.5]}}, {table: b, slice: as_text}]")

    def expected(name, edges):
        names = [f"<{edges[0]:g}", *(f"[{a:g}, {b:g})" for a, b in zip(edges, edges[1:], strict=False))]
        masks = [np.digitize(height, edges) == i for i in range(len(edges) + 1)]
        pairs = zip([*names, f">={edges[-1]:g}"], masks, strict=True)
        return [(f"{name}={text}", np.mean((gold == predicted)[mask]), mask.sum()) for text, mask in pairs]

    found = {name: [(row["slice"], float(row["mean"]), int(row["n"])) for row in report.csv(name)] for name in "ab"}
    assert found["a"] == expected("height", [8, 12.5])
    assert found["b"] == expected("as_text", list(np.sort(height)[[100, 200, 300]]))


@pytest.mark.parametrize(
    ("text_a", "text_b", "label", "slices"),
    [
        ("The cat saw a dog.", "the dog saw the bird.", 0, ["overlap=0.8333333333333334", "m2=0.8", "length=12"]),
        ("A saw B.", "B saw A.", 1, ["minority", "lexical_overlap=contradict", "subsequence=none", "negation=none"]),
        ("He knew A left.", "He knew A.", 0, ["minority=no", "lexical_overlap=support", "subsequence=support"]),
        ("A left.", "A didn’t leave.", 1, ["negation=support", "lexical_overlap=none", "length_a=3"]),
        ("A stayed.", "A never left.", 0, ["negation=contradict"]),
        ("A never left.", "A did not leave.", 0, ["negation=none"]),
        ("A left.", "", 1, ["subsequence=none", "m2=0", "length_b=0"]),
    ],
)
def test_features_of_the_texts(results, text_a, text_b, label, slices):
    results.dataset("d", [label], texts=[(text_a, text_b)])
    results.run({"d": [logits_for([0])]})
    assert [line["slice"] for line in results.report([{"table": "t", "slice": slices}]).csv("t")] == slices


@pytest.fixture
def five_epochs(results):
    """Dev accuracy peaks at epochs 2 and 3, its rare group at 4, its loss at 3, and the evaluation set at 1."""
    gold = np.arange(100) % 2
    dev = [logits_with_accuracy(gold, accuracy) for accuracy in [0.7, 0.9, 0.9, 0.8, 0.75]]
    dev[2] *= 1.1
    dev[3] = logits_for(np.where(np.arange(100) >= 20, gold, 1 - gold))
    results.dataset("d", gold, kind=["common"] * 95 + ["rare"] * 5)
    results.dataset("e", gold)
    results.run({"d": dev, "e": [logits_with_accuracy(gold, x / 10) for x in [9, 8, 7, 6, 5]]}, dev="d")
    assert np.argmax([np.log(softmax(logits, 1)[np.arange(100), gold]).mean() for logits in dev]) == 2


@pytest.mark.parametrize(
    ("defaults", "epoch", "said"),
    [
        ("", 2, "the best accuracy on d."),
        ("select: last", 5, "at the last epoch"),
        ("select: {metric: loss}", 3, "the best loss on d"),
        ("select: {slice: kind=rare}", 4, "on d (kind=rare, n = 5)"),
        ("select: {metric: worst_group_accuracy}, groups: kind", 4, "the best worst_group_accuracy on d"),
        ("select: {dataset: e}", 1, "an EVALUATION set"),
    ],
)
def test_the_epoch_is_chosen_by_the_rule_and_the_earliest_tie_wins(results, five_epochs, defaults, epoch, said):
    report = results.report(f"[{{defaults: {{{defaults}}}}}]")
    assert {line["epoch"] for line in report.csv("metrics", selected=1)} == {str(epoch)}
    assert float(report.line("accuracy", dataset="e")["mean"]) == (10 - epoch) / 10
    assert said in report.printed


def test_a_rule_that_finds_no_rows_chooses_no_epoch(results, five_epochs):
    report = results.report("[{table: t, select: {slice: minority}}]", stored=True)
    assert report.line("t", dataset="e")["mean"] == ""
    assert "no epoch could be chosen" in report.printed
