import json

import h5py
import numpy as np
import pytest
from support.jobs import JOBS, METHOD_JOBS, PAPER_JOBS, SCALED_ROWS
from support.sweeps import cells, sweepmap


@pytest.mark.parametrize("name", PAPER_JOBS + METHOD_JOBS)
def test_runs_to_its_end_on_toy_data(scaled_down, name):
    with h5py.File(scaled_down(name) / "results.h5") as results:
        assert cells(results)
        for cell in cells(results):
            run = results["runs"][cell["run"]]
            assert run.attrs["status"] == "done"
            last = run["epochs"][str(json.loads(run.attrs["spec"])["epochs"])]
            assert len(last) > 0
            for dataset in filter(None, [cell["roles"].get("dev"), *cell["roles"]["eval"]]):
                scored = run[f"held_out/{dataset}"][:] if f"held_out/{dataset}" in run else slice(None)
                assert np.isfinite(last[dataset]["logits"][:][scored]).all()


def test_table_8_stores_minority_rows_and_as_many_others(scaled_down):
    with h5py.File(scaled_down("tu2020-table8") / "results.h5") as results:
        runs = {(cell["axes"]["remove.from"], cell["axes"]["removed"]): cell["run"] for cell in cells(results)}
        for name, positive in [("qqp_train", "duplicate"), ("mnli_train", "entailment")]:
            data = results["datasets"][name]
            labels = np.array(data.attrs["labels"])[data["label"][:]]
            first, second = ([set(text.lower()[:-1].split()) for text in data[side]] for side in ("text_a", "text_b"))
            covered = [b == a if name == "qqp_train" else b <= a for a, b in zip(first, second, strict=True)]
            minority = np.flatnonzero(covered & (labels != positive)).tolist()
            removed = {kind: results[f"runs/{runs[name, kind]}/removed"] for kind in ("minority", "random")}
            assert list(removed["minority"]) == [name]
            assert removed["minority"][name][:].tolist() == minority != []
            assert len(removed["random"][name]) == len(minority)
            assert removed["random"][name][:].tolist() != minority


def test_figure_3_scores_every_sample_on_the_same_unseen_rows(scaled_down):
    with h5py.File(scaled_down("tu2020-figure3") / "results.h5") as results:
        runs = [results["runs"][cell["run"]] for cell in cells(results) if cell["axes"]["task"] == "hans"]
        held_out = runs[0]["held_out/hans_eval"][:].tolist()
        assert len(held_out) == SCALED_ROWS * 6 // 10
        smaller = set()
        for run in runs:
            trained = set(run["trained/hans_eval"][:].tolist())
            assert smaller < trained and trained.isdisjoint(held_out)
            assert np.flatnonzero(np.isfinite(run["epochs/2/hans_eval/logits"][:, 0])).tolist() == held_out
            smaller = trained


def plan_with_nothing_at_hand(folder, *names):
    env = {"HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": folder, "SWEEPMAP_DATA": folder}
    jobs = [JOBS / f"{name}.yaml" for name in names]
    result = sweepmap("plan", *jobs, "--json", "--out", folder / "out", status=2, env=env)
    return json.loads(result.stdout), result.stderr


def test_figure_2_plans_200_cells_and_180_runs_and_lists_all_that_is_missing(tmp_path):
    plan, errors = plan_with_nothing_at_hand(tmp_path, "tu2020-figure2")
    assert (plan["cells"], plan["runs"], plan["done"]) == (200, 180, 0)
    for name in ["mnli_train", "mnli_dev_matched", "hans_eval", "bert-base", "bert-large", "roberta-large"]:
        assert f"'{name}'" in errors


def test_the_jobs_share_their_common_runs(tmp_path):
    new_runs_per_seed = {
        "table2": 2 * 5,
        "figure2": 4 * 2 * 4,
        "figure3": 2 * 4 * 5,
        "tables3-5": 2 * 2,
        "tables 6 and 7": 2 * 3,
        "table8": 2 * 2,
        "ood2021": 2,
    }
    plan, _ = plan_with_nothing_at_hand(tmp_path, *PAPER_JOBS)
    assert plan["runs"] == 5 * sum(new_runs_per_seed.values())
