"""Tables that go into a paper."""

import json
import re

import numpy as np
from support.results_file import logits_for, logits_with_accuracy, strings

GOLD = np.arange(200) % 2
SETS = ["mnli_dev_matched", "hans_eval", "anli_r3_test"]


def test_three_sets_by_three_metrics_with_a_baseline_fit_a_page(results, rng, compile_latex):
    for name in SETS:
        results.dataset(name, GOLD)
    for method in ["plain", "group_dro", "jtt"]:
        for seed in range(3):
            outputs = {name: [logits_with_accuracy(GOLD, rng.uniform(0.6, 0.9))] for name in SETS}
            results.run(outputs, axes={"method": method, "seed": seed})
    report = results.report("[{table: t, metric: [accuracy, macro_f1, ece], baseline: {method: plain}}]")
    drawn = report.printed[: report.printed.index("Scores:")]
    assert max(map(len, drawn.splitlines())) <= 110
    assert max(map(len, re.findall(r"begin\{tabular\}\{(\w+)\}", report.text("t.tex")))) <= 7
    # Each number stands under its own set and metric, and each difference under its mean.
    for block in drawn.strip().split("\n", 1)[1].split("\n\n"):
        lines = [re.split(r"\s{2,}", line.strip()) for line in block.splitlines()]
        place = [line[0] for line in lines].index("jtt")
        wanted = [line for name in lines[0] for line in report.csv("t", method="jtt", dataset=name)]
        scales = [(1, 3) if line["metric"] == "ece" else (100, 1) for line in wanted]
        for offset, key, sign in [(0, "mean", ""), (1, "difference", "+")]:
            texts = [
                f"{scale * float(line[key]):{sign}.{digits}f}"
                for line, (scale, digits) in zip(wanted, scales, strict=True)
            ]
            assert [cell.split()[0] for cell in lines[place + offset][1:]] == texts
    assert all(name in drawn for name in SETS)
    compile_latex(report.folder)


def test_sets_of_one_name_share_a_column_unless_a_run_has_both(results):
    for name in ["mnli_dev", "hans", "qqp_dev", "paws"]:
        results.dataset(name, GOLD)
    for task, shares in {"nli": {"mnli_dev": 0.9, "hans": 0.6}, "qqp": {"qqp_dev": 0.8, "paws": 0.7}}.items():
        results.run({name: [logits_with_accuracy(GOLD, share)] for name, share in shares.items()}, axes={"task": task})
    names = {"mnli_dev": "ID", "qqp_dev": "ID", "hans": "OOD", "paws": "OOD"}
    report = results.report([{"table": "t", "names": names}, {"table": "u", "names": dict.fromkeys(names, "any")}])
    assert "| task | OOD | ID |" in report.text("t.md") or "| task | ID | OOD |" in report.text("t.md")
    cells = [sorted(line.split(" | ")[1:3]) for line in report.text("t.md").replace(" |\n", " | \n").splitlines()[4:6]]
    assert cells == [["60.0", "90.0"], ["70.0", "80.0"]]
    assert all(number in report.text("u.md") for number in ["60.0", "70.0", "80.0", "90.0"])


def test_the_appendix_adds_up_hours_and_gives_a_models_commit(results):
    results.dataset("d", [0, 1])
    for _ in range(2):
        results.run({"d": [logits_for([0, 1])] * 3}, provenance={"device": "cuda (H100)", "precision": "bf16"})
    with results.edit() as file:
        model = {"name": "bert-base", "hub_id": "google-bert/bert-base-uncased", "commit": "86b5e09"}
        file["cells"] = strings(json.dumps(json.loads(cell) | {"model": model}) for cell in file.pop("cells"))
        for run in file["runs"].values():
            run.attrs["spec"] = json.dumps({"model": {"weights": "f00"}})
            for epoch in run["epochs"].values():
                epoch.attrs["seconds"] = 900.0
    text = results.report("[{appendix: a}]").text("a.md")
    assert "| 2 | 1.50 |" in text and "| bert-base | google-bert/bert-base-uncased | 86b5e09 |" in text
