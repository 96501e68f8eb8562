import pytest
from support.sweeps import plan, run, sweepmap, write_job

TRAIN = """premise\thypothesis\tlabel
a b c\ta b\tneutral
a b c\tb c\tcontradiction
a b c\tc a\tneutral
a b c\ta x\tneutral
a b c\ta\tentailment
a b c d e f g h\ta\t-
"""
TEST = "premise\thypothesis\tlabel\na b c\ta b\tentailment\na b c\ta b\tneutral\nc\tc\tcontradiction\n"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "train.tsv").write_text(TRAIN)
    (tmp_path / "test.tsv").write_text(TEST)
    sweep = {"seed": [1, 2], "remove.count": [0, 2]}
    return write_job(tmp_path, sweep, train="train.tsv", dev="test.tsv", max_length=8, batch_size=2, epochs=2)


def test_the_audit_counts_what_the_files_hold(job):
    audit = plan(job)["audit"]
    assert audit["datasets"][0] == {
        "name": "train",
        "rows": 6,
        "labels": {"contradiction": 1, "entailment": 1, "neutral": 3},
        "unlabelled": 1,
        "skipped": 0,
        "minority": 3,
        "truncated": {"toy at 8": 1},
    }
    assert audit["ties"] == [{"dataset": "train", "removed": 2, "overlap": 1, "tied": 3, "tied_removed": 2}]
    assert audit["shared_pairs"] == [{"trained": "train", "scored": "test", "rows": 2}]
    text = sweepmap("plan", job).stdout
    assert "the first 2 of the 3 tied" in text and "Rows of test that are also in train: 2." in text


def test_costs_are_of_the_runs_that_are_left_and_finished_ones_give_the_hours(job, tmp_path):
    out = tmp_path / "out"
    before = plan(job, "--out", out)
    assert (before["cells"], before["runs"], before["done"], before["hours"]) == (4, 4, 0, None)
    assert before["steps"] == 2 * 2 * (3 + 2)
    assert before["logit_bytes"] == 4 * 2 * (6 + 3) * 3 * 4
    assert not out.exists()

    run(job, out, "--set", "seed=1")
    after = plan(job, "--out", out)
    assert (after["done"], after["steps"]) == (2, before["steps"] / 2)
    assert after["hours"] > 0 and after["hours_from"] == "2 finished runs"
    assert {path.name for path in out.glob("runs/*")} == {cell["run"] for cell in after["grid"][:2]}


def test_a_short_timing_gives_the_hours_and_stores_nothing(job, tmp_path):
    assert plan(job, "--time", cwd=tmp_path)["hours"] > 0
    assert not (tmp_path / "out").exists()


def test_every_missing_input_is_listed_and_the_runs_still_counted(tmp_path):
    job = write_job(tmp_path, {"seed": [1, 2, 3]}, model="./absent", train="mnli_train", dev="hans_eval")
    found = plan(job, "--data", tmp_path, status=2)
    assert found["runs"] == 3 and len(found["missing"]) == 3
    errors = sweepmap("plan", job, "--data", tmp_path, status=2).stderr
    assert all(name in errors for name in ["absent", "mnli_train", "hans_eval"])


def test_a_large_grid_is_planned_and_a_vast_one_refused(tmp_path):
    sweep = {"seed": list(range(100)), "remove.count": list(range(100))}
    assert plan(write_job(tmp_path, sweep))["runs"] == 10_000
    vast = write_job(tmp_path, sweep | {"epochs": list(range(1, 100))})
    assert "100000" in sweepmap("plan", vast, status=2).stderr.replace(",", "")


@pytest.mark.parametrize("encoding, line_end", [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_a_job_as_another_system_saves_it_has_the_same_runs(tmp_path, encoding, line_end):
    job = tmp_path / "job.yaml"
    text = "# Größe\nrun:\n  model: toy\n  train: toy_dev\nsweep:\n  seed: [1, 2]\n"
    job.write_text(text, encoding="utf-8")
    expected = plan(job)["grid"]
    job.write_text(text, encoding=encoding, newline=line_end)
    assert plan(job)["grid"] == expected


def test_memory_is_of_the_largest_run_on_each_device_that_it_may_get(tmp_path):
    job = write_job(tmp_path, {"batch_size": [8, 32]})
    found = plan(job, "--out", tmp_path)
    small, large = found["grid"]
    assert {device: each["precision"] for device, each in found["memory"].items()} == {"cpu": "fp32", "cuda": "bf16"}
    for device, largest in found["memory"].items():
        assert largest["bytes"] == large["memory_bytes"][device] >= small["memory_bytes"][device]
        assert largest["moments"] == 2 * largest["gradients"] == 2 * largest["weights"]

    def on_cpu(*settings):
        (memory,) = plan(job, "--set=device=cpu", *(f"--set={each}" for each in settings))["memory"].values()
        return memory["activations"]

    assert on_cpu("batch_size=400", "micro_batch=200") == on_cpu("batch_size=200")
    # Of larger batches the largest is nearer the mean, unless the file is read in its order.
    assert 1.9 < on_cpu("batch_size=400") / on_cpu("batch_size=200") < 2
    assert on_cpu("batch_size=400", "shuffle=false") == 2 * on_cpu("batch_size=200", "shuffle=false")
    assert "GPU memory" in sweepmap("plan", job).stdout
