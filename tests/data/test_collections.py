"""A name for several sets, and a slice by one of a column's tags."""

import json

from support.results_file import read_csv
from support.sweeps import NO_DRAWING, plan, run, sweepmap, write_job


def test_a_collection_is_the_sets_at_hand_and_names_the_others(shared_data, tmp_path):
    job = write_job(tmp_path, eval=["med", "nli_challenges"])
    planned = plan(job, "--data", shared_data)
    at_hand = {"hans_eval", "med", "monli_negated_test", "breaking_nli", "cad_nli_hypothesis_dev"}
    assert {own["name"] for own in planned["audit"]["datasets"]} == at_hand | {"toy_dev", "toy_challenge"}
    assert "are left out: anli_r1_test," in " ".join(planned["warnings"])


def test_with_none_at_hand_each_is_missing(tmp_path):
    job = write_job(tmp_path, eval="nli_challenges")
    assert len(plan(job, "--data", tmp_path, status=2)["missing"]) == 15
    assert "stands for several sets" in sweepmap("plan", job, "--set", "train=nli_challenges", status=2).stderr


def test_med_is_sliced_by_its_tags(shared_data, tmp_path):
    (tmp_path / "predictions.txt").write_text("entailment\n" * 5382)
    slices = [f"genre has({tag}_monotone)=yes" for tag in ("upward", "downward", "non")]
    (tmp_path / "job.yaml").write_text(json.dumps({"report": [{"table": "t", "slice": slices}]}))
    out = ["--data", shared_data, "--job", tmp_path / "job.yaml", "--out", tmp_path / "results.h5"]
    sweepmap("import", "--eval", "med", tmp_path / "predictions.txt", *out)
    sweepmap("report", tmp_path / "results.h5", env=NO_DRAWING)
    assert [int(line["n"]) for line in read_csv(tmp_path / "report/t.csv")] == [1818, 3272, 292]


def test_one_command_prints_a_checkpoints_robustness_table(shared_data, tmp_path):
    run(write_job(tmp_path, epochs=1, keep_weights="last"), tmp_path / "trained", env=NO_DRAWING)
    (model,) = tmp_path.glob("trained/runs/*/last_weights")
    done = run("nli-challenges", tmp_path, "--data", shared_data, "--set", f"model={model}", env=NO_DRAWING)
    lines = read_csv(tmp_path / "nli-challenges/report/robustness.csv", metric="accuracy")
    assert [int(line["n"]) for line in lines] == [30_000, 5382, 200, 8193, 400]
    assert all(line["dataset"] in done.stdout for line in lines) and "not at hand" in done.stdout
