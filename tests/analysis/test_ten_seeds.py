"""Ten published BERT-base runs, imported, give the values that NumPy and SciPy gave for them."""

import json

import numpy as np
import pytest
from support.results_file import Report
from support.sweeps import NO_DRAWING, sweepmap

FIRST = {"where": {"seed": 1}}
QUESTIONS = [
    {"table": "accuracy", "metric": ["accuracy", "summed_accuracy"], "interval": "bootstrap", "draws": 2000},
    {"table": "subcases", "dataset": "hans_eval", "cluster": "subcase", "draws": 2000},
    {"table": "calibration", "dataset": "dev", "metric": ["ece", "brier", "temperature", "scaled_ece"]} | FIRST,
    {"table": "shift", "metric": ["auroc", "energy_auroc", "fpr95"]} | FIRST,
    {"errors": "errors"},
]


@pytest.fixture(scope="module")
def report(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ten_seeds")
    for name, seeds in np.load(shared_data / "oracles/instability/bert_10_seeds.logits.npz").items():
        for seed, logits in enumerate(seeds, 1):
            np.save(folder / f"{name}{seed}.npy", logits)
    sets = ["--dev", "mnli_dev_matched", folder / "mnli{seed}.npy", "--eval", "hans_eval", folder / "hans{seed}.npy"]
    sweepmap(
        "import",
        *sets,
        "--classes",
        "contradiction,entailment,neutral",
        "--data",
        shared_data,
        "--out",
        folder / "results.h5",
    )
    (folder / "job.yaml").write_text(json.dumps({"report": QUESTIONS}))
    done = sweepmap("report", folder / "results.h5", "--job", folder / "job.yaml", env=NO_DRAWING)
    return Report(folder / "report", done.stdout, done.stderr)


def test_accuracies(report):
    found = [
        100 * float(line["mean"])
        for line in report.csv("accuracy", dataset="hans_eval") + report.csv("accuracy", dataset="mnli_dev_matched")[:1]
    ]
    assert found == pytest.approx([62.307, 63.282, 84.720], abs=5e-4)


@pytest.mark.parametrize(
    ("table", "dataset", "expected"),
    [
        ("accuracy", "hans_eval", {"se_seeds": 0.46, "se_rows": 0.26, "se": 0.53}),
        ("accuracy", "mnli_dev_matched", {"se_seeds": 0.07, "se_rows": 0.33, "se": 0.34}),
        ("subcases", "hans_eval", {"se": 7.9}),
    ],
)
def test_standard_errors(report, table, dataset, expected):
    """The published ones are of 2,000 draws, and so within 5%, and have two digits."""
    line = report.line(table, dataset=dataset, metric="accuracy")
    assert {key: 100 * float(line[key]) for key in expected} == pytest.approx(expected, rel=0.05, abs=0.005)


def test_calibration_and_shift(report):
    found = {line["metric"]: float(line["mean"]) for line in report.csv("calibration") + report.csv("shift")}
    assert [found[key] for key in ("ece", "brier", "scaled_ece")] == pytest.approx(
        [0.05056, 0.22754, 0.01190], abs=5e-6
    )
    assert [found[key] for key in ("temperature", "auroc", "energy_auroc", "fpr95")] == pytest.approx(
        [1.3562, 0.5445, 0.6760, 0.9445], abs=5e-5
    )


def test_rows_wrong_in_all_ten(report):
    assert [len(report.csv("errors", dataset=name)) for name in ("hans_eval", "mnli_dev_matched")] == [8773, 807]
