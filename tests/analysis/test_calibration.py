"""Calibration, temperature scaling, AUROC and summed probabilities, against NumPy and SciPy."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from support.results_file import NLI, TWO


def calibration_error(confidence, right):
    bins = np.digitize(confidence, np.linspace(0, 1, 16)[1:-1], right=True)
    return sum((bins == b).mean() * abs(confidence[bins == b].mean() - right[bins == b].mean()) for b in set(bins))


def label_probabilities(logits, labels):
    p = special.softmax(logits.astype(np.float64), 1)
    return p if labels == 3 else np.stack([p[:, 0], p[:, 1:].sum(1)], 1)


@pytest.fixture
def scored(results, rng):
    """Overconfident logits on dev and on a two-class set. The second epoch is the best."""
    gold = {"dev": rng.integers(0, 3, 900), "shifted": rng.integers(0, 2, 700)}
    gold["dev"][:20] = -1
    results.dataset("dev", gold["dev"], NLI)
    results.dataset("shifted", gold["shifted"], TWO, kind=["a", "b"] * 350)
    logits = {
        name: [(3 * (rng.normal(size=(len(y), 3)) + lead * np.eye(3)[y])).round(1).astype("f4") for lead in leads]
        for (name, y), leads in zip(gold.items(), [(0.5, 1.5, 1), (0.2, 0.4, 0.6)], strict=True)
    }
    results.run(logits, NLI, dev="dev")
    return {name: (logits[name][1][gold[name] >= 0], gold[name][gold[name] >= 0]) for name in gold}


def best_temperature(logits, gold):
    def loss(temperature):
        return -special.log_softmax(logits.astype(np.float64) / temperature, 1)[np.arange(len(gold)), gold].mean()

    return optimize.minimize_scalar(loss, bounds=(0.1, 10), options={"xatol": 1e-9}).x


def test_each_metric_is_numpys_on_a_whole_set_and_on_a_slice(results, scored):
    temperature = best_temperature(*scored["dev"])
    metrics = ["ece", "brier", "summed_accuracy", "temperature", "scaled_ece", "scaled_brier", "scaled_loss"]
    report = results.report([{"table": "t", "metric": [*metrics, "auroc", "energy_auroc"], "slice": ["all", "kind=b"]}])
    for name, piece, rows in [
        ("dev", "all", slice(None)),
        ("shifted", "all", slice(None)),
        ("shifted", "kind=b", slice(1, None, 2)),
    ]:
        logits, gold = (array[rows] for array in scored[name])
        labels = gold.max() + 1
        predicted = logits.argmax(1).clip(max=labels - 1)
        expected = {
            "temperature": temperature,
            "summed_accuracy": (label_probabilities(logits, labels).argmax(1) == gold).mean(),
        }
        for prefix, scale in {"": 1, "scaled_": temperature}.items():
            p = label_probabilities(logits.astype(np.float64) / scale, labels)
            expected[prefix + "ece"] = calibration_error(p[np.arange(len(p)), predicted], predicted == gold)
            expected[prefix + "brier"] = ((p - np.eye(labels)[gold]) ** 2).sum(1).mean()
        expected["scaled_loss"] = -np.log(p[np.arange(len(p)), gold]).mean()
        for metric, score in {
            "auroc": lambda z: special.softmax(z, 1).max(1),
            "energy_auroc": lambda z: special.logsumexp(z, 1),
        }.items():
            dev, own = (score(z.astype(np.float64)) for z in (scored["dev"][0], logits))
            if name != "dev":
                expected[metric] = stats.mannwhitneyu(dev, own).statistic / len(dev) / len(own)
        found = {line["metric"]: float(line["mean"]) for line in report.csv("t", dataset=name, slice=piece)}
        assert found == pytest.approx(expected, abs=1e-5), (name, piece)


def test_the_calibration_error_can_choose_the_epoch(results, scored):
    report = results.report(
        [
            {"table": "t", "dataset": "dev", "metric": "ece", "select": {"metric": "ece"}},
            {"curve": "c", "dataset": "dev", "metric": "ece"},
        ]
    )
    assert float(report.line("t")["mean"]) == min(float(line["mean"]) for line in report.csv("c"))


def test_a_reliability_diagram_has_each_bins_rows_confidence_and_accuracy(results, scored):
    report = results.report([{"reliability": "r", "metric": ["ece", "scaled_ece"]}])
    logits, gold = scored["dev"]
    for metric, scale in {"ece": 1, "scaled_ece": best_temperature(logits, gold)}.items():
        confidence = special.softmax(logits.astype(np.float64) / scale, 1).max(1)
        lines = report.csv("r", dataset="dev", metric=metric)
        assert sum(int(line["rows"]) for line in lines) == len(gold)
        for line in lines:
            rows = (confidence > float(line["bin_low"])) & (confidence <= float(line["bin_high"]))
            expected = [rows.sum(), confidence[rows].mean(), (logits.argmax(1) == gold)[rows].mean()]
            assert [float(line[key]) for key in ("rows", "confidence", "accuracy")] == pytest.approx(expected, abs=1e-6)


def test_without_logits_or_a_dev_set_nothing_is_made_up(results):
    results.dataset("test", [0, 1, 1, 0])
    results.run({"test": [[0, 1, 0, 0]]})
    report = results.report(
        [{"table": "t", "metric": ["ece", "auroc"]}, {"scatter": "s"}, {"reliability": "r"}], stored=True
    )
    assert [line["mean"] for line in report.csv("t")] == [""]
    assert "auroc needs a dev set" in report.printed
    assert report.printed.count("Nothing to show") == 2


def test_a_scatter_has_every_run_and_epoch_and_scipys_line(results, rng):
    gold = rng.integers(0, 2, 200)
    for name in ("dev", "ood"):
        results.dataset(name, gold)
    accuracies = {"dev": [], "ood": []}
    for size, seed in [(size, seed) for size in (1, 2) for seed in (1, 2)]:
        logits = {
            name: [rng.normal(size=(200, 2)) + size * epoch * lead * np.eye(2)[gold] for epoch in (1, 2, 3)]
            for name, lead in [("dev", 0.3), ("ood", 0.1)]
        }
        results.run(logits, axes={"size": size, "seed": seed}, dev="dev")
        for name, epochs in logits.items():
            accuracies[name] += [(own.argmax(1) == gold).mean() for own in epochs]
    lines = results.report([{"scatter": "s"}]).csv("s")
    assert sorted((float(line["x"]), float(line["y"])) for line in lines) == sorted(
        zip(*accuracies.values(), strict=True)
    )
    fit = stats.linregress(*accuracies.values())
    assert [float(lines[0][key]) for key in ("slope", "intercept", "r")] == pytest.approx(
        [fit.slope, fit.intercept, fit.rvalue]
    )
