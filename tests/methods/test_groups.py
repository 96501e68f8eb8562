"""`groups` in the choice of epoch, in tuning and in the report, and the features that make them."""

import json
import re
import shutil

import numpy as np
import pytest
from methods.setting import NLI, cell_of, job_of, logits_by_epoch, read_rows, train, write_rows
from support.results_file import read_csv
from support.sweeps import cells, plan, results, sweepmap, write_job

LONG = {"model": "toy", "dev": "dev.tsv", "train": "toy_dev", "epochs": 10, "optimizer.schedule": "constant"}
LONG |= {"dropout": 0.1, "optimizer": {"lr": 2e-3}, "groups": "label & genre", "keep_weights": "best", "seed": 2}


def by_epoch(folder, out, run, features, name="job"):
    """The accuracy of the worst group."""
    rows = read_rows(folder / "dev.tsv")
    right = logits_by_epoch(out, run, "dev", name).argmax(2) == [NLI.index(row["label"]) for row in rows]
    groups = np.array(["".join(row[feature] for feature in features) for row in rows])
    return np.min([right[:, groups == group].mean(1) for group in set(groups)], 0)


def standings(folder, out, run, features, name="job"):
    """Of each epoch: the worst group's accuracy, and to break its ties the accuracy."""
    return list(zip(*(by_epoch(folder, out, run, own, name) for own in (features, [])), strict=True))


def first_best(values):
    return values.index(max(values))


def test_the_report_the_kept_weights_and_a_later_stage_agree_on_the_best_epoch(folder, tmp_path):
    ways = {
        "mean": {},
        "worst": {"select_by": "worst_group_accuracy"},
        "genres": {"select_by": "worst_group_accuracy", "groups": "genre"},
        "child": {"start_from": {"stage": "first", "epoch": "best"}, "epochs": 0, "record_train": "none"},
    }
    report = [{"table": "worst", "metric": "worst_group_accuracy"}]
    features = {"mean": [], "worst": ["label", "genre"], "genres": ["genre"]}
    # Which seeds tell the two apart depends on the processor's rounding.
    for seed in range(1, 9):
        train(job_of(folder, ways, {"first": ways["worst"]}, report=report, **LONG | {"seed": seed}), tmp_path)
        run = cell_of(tmp_path, "mean")["run"]
        best = {way: 1 + first_best(standings(folder, tmp_path, run, own)) for way, own in features.items()}
        if best["mean"] != best["worst"]:
            break
        shutil.rmtree(tmp_path / "runs")
    assert best["mean"] != best["worst"], "these logits cannot tell the two apart"

    selected = {
        (line["way"], int(line["epoch"]))
        for line in read_csv(tmp_path / "job/report/metrics.csv")
        if line["selected"] == "1"
    }
    assert selected == {*best.items(), ("child", 0)}
    assert {int(file.read_text()) for file in (tmp_path / "runs" / run).glob("*_weights/epoch")} == set(best.values())
    child = logits_by_epoch(tmp_path, cell_of(tmp_path, "child")["run"], "dev")[0]
    np.testing.assert_array_equal(child, logits_by_epoch(tmp_path, run, "dev")[best["worst"] - 1])
    worst = by_epoch(folder, tmp_path, run, features["worst"])
    shown = {line["way"]: float(line["mean"]) for line in read_csv(tmp_path / "job/report/worst.csv")}
    for way, epoch in best.items():
        assert shown[way] == pytest.approx(worst[epoch - 1])
    assert "chooses the epoch only of way=worst; way=genres" in (tmp_path / "job/report/worst.md").read_text()
    assert sweepmap("clean", tmp_path).stdout.count(".values") == 0


def test_tune_chooses_by_the_worst_group_also_among_finished_runs(folder, tmp_path):
    rates = [1e-30, 1e-3, 1e-2]
    settings = LONG | {"epochs": 4, "keep_weights": "none", "optimizer": {}}
    train(write_job(folder, {"optimizer.lr": rates}, "all", **settings), tmp_path)
    with results(tmp_path, "all") as file:
        runs = [cell["run"] for cell in cells(file)]
    best = first_best([max(standings(folder, tmp_path, run, ["label", "genre"], "all")) for run in runs])
    settings |= {"select_by": "worst_group_accuracy"}
    job = write_job(folder, {"shuffle": [True]}, sections={"tune": {"optimizer.lr": rates}}, **settings)
    assert plan(job, "--out", tmp_path)["grid"][0]["run"] == runs[best]
    assert "was tuned on dev, by worst_group_accuracy" in train(job, tmp_path).stdout


def test_lists_of_words_slice_partial_input_runs_by_both_texts(tmp_path):
    texts = ["No one came.", "I know nothing!", "He didn't.", "NEVER again", "Nobody's here", "A note.", "Not now."]
    rows = [
        {"premise": a, "hypothesis": b, "label": NLI[(i + 2 * j) % 3]}
        for i, a in enumerate(texts[1:])
        for j, b in enumerate(texts)
    ]
    write_rows(tmp_path / "words.tsv", rows)
    sagawa = r"\b(no|never|nobody|nothing)\b"
    wanted = {
        "negation_word": (sagawa, ["hypothesis"]),
        "has_a(no, never, nobody, nothing)": (sagawa, ["premise"]),
        "has_b(didn't NOT)": (r"\b(didn't|not)\b", ["hypothesis"]),
        "has_b(n't)": ("n't", ["hypothesis"]),
        'has_b("no one", "nothing came")': ("no one", ["hypothesis"]),
        "has('note'|now)": (r"\b(note|now)\b", ["premise", "hypothesis"]),
    }
    report = [{"table": "words", "slice": list(wanted)}]
    train(write_job(tmp_path, {"input": ["text_a"]}, report=report, dev="words.tsv", epochs=1), tmp_path)
    counts = {line["slice"]: int(line["n"]) for line in read_csv(tmp_path / "job/report/words.csv")}
    for feature, (pattern, sides) in wanted.items():
        count = sum(any(re.search(pattern, row[side].lower()) for side in sides) for row in rows)
        assert (counts[f"{feature}=yes"], counts[f"{feature}=no"]) == (count, len(rows) - count), json.dumps(counts)
