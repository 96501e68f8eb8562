"""Runs that read the logits of a stage: when the stage changes, fails or was trained by another job."""

import json
import shutil

import numpy as np
from methods.setting import ROWS, cell_of, job_of, logits_by_epoch, stored, train
from support.sweeps import logits_of, plan, results, status_of, stop_after, sweepmap

STALE = "built on a stage that has since been trained again"
WAYS = {
    "distill": {"objective": {"loss": "distill", "teacher": "first"}},
    "hard": {"keep": {"stage": "first", "rows": "hard", "fraction": 0.7}},
}
FIRST = {"first": {"epochs": 1}}


def train_the_stage_to_other_logits(folder, out):
    """In another job, with other rounding."""
    job = job_of(folder, {"plain": {}}, name="other", epochs=1, micro_batch=3)
    shutil.rmtree(out / "runs" / plan(job)["grid"][0]["run"])
    train(job, out)


def test_runs_are_stale_when_their_stage_has_other_logits(folder, tmp_path):
    job = job_of(folder, WAYS, FIRST, epochs=2)
    train(job, tmp_path)
    before = logits_of(tmp_path)
    stage = cell_of(tmp_path, "hard")["builds_on"]["keep.stage"]
    shutil.rmtree(tmp_path / "runs" / stage)
    assert STALE not in train(job, tmp_path).stdout, "the same logits again"

    train_the_stage_to_other_logits(folder, tmp_path)
    assert f"2 finished runs: {STALE}" in " ".join(plan(job, "--out", tmp_path)["warnings"])
    assert sum(run["stale"] for run in status_of(tmp_path)["runs"]) == 2
    assert STALE in sweepmap("report", tmp_path / "job/results.h5").stdout
    assert STALE not in train(job, tmp_path, "--redo").stdout
    key = (cell_of(tmp_path, "distill")["run"], 2, "target")
    assert not np.array_equal(logits_of(tmp_path)[key], before[key])


def test_an_unfinished_run_starts_over_when_its_stage_has_other_logits(folder, tmp_path):
    job = job_of(folder, {"hard": WAYS["hard"]}, FIRST, epochs=3)
    stop_after("000002-000000000004.checkpoint", job, tmp_path)
    train_the_stage_to_other_logits(folder, tmp_path)
    assert "rests on numbers that its stage no longer has" in train(job, tmp_path).stderr


def test_a_failed_stage_fails_only_its_readers(folder, tmp_path):
    job = job_of(folder, WAYS | {"plain": {}}, {"first": {"optimizer": {"lr": 1e30, "clip": 0}}}, epochs=1)
    assert train(job, tmp_path, status=1).stderr.count("the run whose logits it reads, stage first, failed") >= 2
    assert [status_of(tmp_path)[key] for key in ("done", "failed")] == [1, 3]


def test_a_stage_is_scored_on_the_rows_of_a_reader_with_another_training_set(folder, tmp_path):
    stages = {"first": {"train": "dev.tsv", "epochs": 1}, "fixed": {"epochs": 0}}
    ways = WAYS | {"checkpoint": {"objective": {"loss": "distill", "teacher": "fixed"}}}
    train(job_of(folder, ways, stages, epochs=1, record_train="none", eval=["extra.tsv"]), tmp_path)
    hard = cell_of(tmp_path, "hard")
    assert np.isfinite(logits_by_epoch(tmp_path, hard["builds_on"]["keep.stage"])).all()
    assert len(stored(tmp_path, hard["run"], "trained/target")) == int(0.7 * ROWS)
    with results(tmp_path) as file:
        read = json.loads(file[f"runs/{cell_of(tmp_path, 'checkpoint')['run']}"].attrs["provenance"])["read"]
    assert list(read["objective.teacher"]["logits"]) == ["0"]


def test_clean_removes_what_only_a_dropped_method_used(folder, tmp_path):
    kept = {"weights": {"objective.weights": "weight"}}
    train(job_of(folder, kept | WAYS | {"overlap": {"method": "reweight"}}, FIRST, epochs=1), tmp_path)
    assert len(list(tmp_path.glob("datasets/*.values"))) == 2
    train(job_of(folder, kept, epochs=1), tmp_path)
    (tmp_path / "job/results.1.h5").unlink()
    sweepmap("clean", tmp_path, "--yes")
    assert [len(list(tmp_path.glob(pattern))) for pattern in ("datasets/*.values", "runs/*")] == [1, 1]


def test_methods_train_beside_auxiliary_sets_and_adapters(folder, tmp_path):
    shared = {"aux": ["toy_aux_nli"], "multitask": {"schedule": "paired", "heads": {"toy_aux_nli": "target"}}}
    ways = {name: {"method": name} for name in ["group_dro", "jtt", "self_debias", "confidence_regularization"]}
    settings = shared | {
        "lora.rank": 2,
        "record_train": "during",
        "dev": "dev.tsv",
        "eval_every": 0.5,
        "micro_batch": 5,
    }
    train(job_of(folder, ways, epochs=1, **settings), tmp_path, "--slots", 2)
    for way in ways:
        assert np.isfinite(logits_by_epoch(tmp_path, cell_of(tmp_path, way)["run"])).all(), way
