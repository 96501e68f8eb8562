"""Runs that start from other runs, against doing it by hand through `export model`."""

import json
import shutil

import numpy as np
import pytest
from support.sweeps import (
    NO_DRAWING,
    SMALL_RUN,
    assert_same_logits,
    cells,
    logits_of,
    plan,
    results,
    rows_of,
    run,
    status_of,
    stop_after,
    sweepmap,
    write_job,
)

SECOND = {
    "train": "toy_aux_nli",
    "epochs": 2,
    "optimizer": SMALL_RUN["optimizer"] | {"lr": 3e-4},
    "subsample.count": 64,
}
FIRST = {"epochs": 3, "subsample.count": 96}
STALE = "built on a stage that has since been trained again"
STARTS = {"last": "first", "2": {"stage": "first", "epoch": 2}, "best": {"stage": "first", "epoch": "best"}}


def staged_job(folder, starts=("last",), seeds=(1,), first=FIRST, **settings):
    sweep = {"start": {name: SECOND | {"start_from": STARTS[name]} for name in starts}, "seed": list(seeds)}
    return write_job(folder, sweep, sections={"stages": {"first": first}}, **settings)


def train(job, out, *arguments, **options):
    return run(job, out, *arguments, env=NO_DRAWING, **options)


def stages(out):
    with results(out) as file:
        return [json.loads(stage)["run"] for stage in file["stages"]]


def logits_of_cell(out, name="job", **axes):
    with results(out, name) as file:
        (identity,) = [cell["run"] for cell in cells(file) if axes.items() <= cell["axes"].items()]
    return {key[1:]: logits for key, logits in logits_of(out, name).items() if key[0] == identity}


def notes_of(out):
    with results(out) as file:
        return " ".join(json.loads(remark)["text"] for remark in file.get("remarks", []))


@pytest.fixture(scope="module")
def by_hand(tmp_path_factory):
    """The second stage's logits, by seed and by where it starts."""
    folder = tmp_path_factory.mktemp("by_hand")
    train(write_job(folder, {"seed": [1, 2]}, keep_weights="both", **FIRST), folder / "out")
    found = {}
    for seed in [1, 2]:
        for start in ["last", "best"]:
            model = folder / f"{start}{seed}"
            sweepmap(
                "export",
                "model",
                folder / "out/job/results.h5",
                "--where",
                f"seed={seed}",
                "--epoch",
                start,
                "--out",
                model,
            )
            train(write_job(folder, {"seed": [seed]}, model.name, model=model, **SECOND), folder / "out")
            found[seed, start] = logits_of_cell(folder / "out", model.name)
    return found


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_second_stage_gives_the_logits_of_naming_the_export(tmp_path, by_hand, ranks):
    job = staged_job(tmp_path, ["last", "best"], [1, 2])
    assert [plan(job, "--out", tmp_path / "out")[key] for key in ["cells", "runs"]] == [4, 6]
    train(job, tmp_path / "out", ranks=ranks)
    for (seed, start), expected in by_hand.items():
        assert_same_logits(logits_of_cell(tmp_path / "out", seed=seed, start=start), expected)
    assert status_of(tmp_path / "out")["done"] == 6


def test_scoring_a_stages_epoch_gives_what_it_recorded_then(tmp_path):
    job = write_job(tmp_path, epochs=0, start_from=STARTS["2"], sections={"stages": {"first": FIRST}})
    train(job, tmp_path / "out")
    (stage,) = stages(tmp_path / "out")
    found = logits_of_cell(tmp_path / "out")[0, "toy_challenge"]
    np.testing.assert_array_equal(found, logits_of(tmp_path / "out")[stage, 2, "toy_challenge"])


def test_a_finished_run_without_weights_is_trained_again_for_a_child(tmp_path, by_hand):
    train(write_job(tmp_path, name="plain", **FIRST), tmp_path / "out")
    job = staged_job(tmp_path)
    planned = plan(job, "--out", tmp_path / "out")
    assert (planned["done"], planned["to_train"]) == (1, 2)
    assert "kept no weights for the runs that start from there" in planned["warnings"][0]
    train(job, tmp_path / "out")
    assert_same_logits(logits_of_cell(tmp_path / "out"), by_hand[1, "last"])
    # Once the child is done, the weights may go.
    shutil.rmtree(tmp_path / "out/runs" / stages(tmp_path / "out")[0] / "last_weights")
    assert plan(job, "--out", tmp_path / "out")["to_train"] == 0


def redo_the_stage_to_other_weights(folder):
    """From another job. The plain path rounds differently."""
    train(write_job(folder, name="other", fast_path=False, **FIRST), folder / "out", "--redo")


def test_children_of_a_stage_that_was_trained_again_are_stale_until_redone(tmp_path):
    out = tmp_path / "out"
    sections = {"stages": {"first": FIRST, "second": SECOND | {"start_from": "first"}}}
    job = write_job(tmp_path, {"m": {"third": SECOND | {"start_from": "second"}}}, sections=sections)
    train(job, out)
    before = logits_of_cell(out)
    redo_the_stage_to_other_weights(tmp_path)
    assert f"2 finished runs: {STALE}" in " ".join(status_of(out)["notes"])
    assert f"2 finished runs: {STALE}" in train(job, out).stderr
    assert STALE in notes_of(out)
    train(job, out, "--redo")
    assert not notes_of(out) and not status_of(out)["notes"]
    assert not np.array_equal(logits_of_cell(out)[2, "toy_challenge"], before[2, "toy_challenge"])


def test_a_child_does_not_go_on_from_a_checkpoint_that_rests_on_old_weights(tmp_path):
    out, job = tmp_path / "out", staged_job(tmp_path)
    train(write_job(tmp_path, name="first", keep_weights="last", **FIRST), out)
    stop_after("000001-000000000001.checkpoint", job, out)
    redo_the_stage_to_other_weights(tmp_path)
    assert "rests on numbers that its stage no longer has" in train(job, out).stderr
    assert not notes_of(out)


def test_changed_weights_of_a_stage_are_not_started_from(tmp_path):
    train(write_job(tmp_path, name="first", keep_weights="last", **FIRST), tmp_path / "out")
    (weights,) = tmp_path.glob("out/runs/*/last_weights/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:-1] + b"\1")
    assert "changed since the stage wrote it" in train(staged_job(tmp_path), tmp_path / "out", status=1).stderr


def test_a_stage_that_fails_fails_only_its_children(tmp_path):
    sweep = {"m": {"plain": SECOND, "child": SECOND | {"start_from": "first"}}}
    job = write_job(tmp_path, sweep, sections={"stages": {"first": FIRST | {"optimizer.lr": 1e30}}})
    for _ in range(2):
        said = train(job, tmp_path / "out", status=1).stderr
        assert "1 of 3 runs done" in said and "the run that it starts from, stage first, failed" in said


def test_without_running_the_job_its_tables_and_exports_know_what_is_stale(tmp_path):
    out, file = tmp_path / "out", tmp_path / "out/job/results.h5"
    job = staged_job(tmp_path, keep_weights="last")
    train(job, out)
    redo_the_stage_to_other_weights(tmp_path)
    assert f"Counted, but {STALE}: seed=1" in " ".join(sweepmap("report", file, env=NO_DRAWING).stdout.split())
    assert STALE in sweepmap("export", "model", file, "--epoch", "last", "--out", tmp_path / "model").stderr
    assert "Run the job again first" in sweepmap("export", "results", file, "--out", tmp_path / "a.h5", status=2).stderr
    train(job, out)
    sweepmap("export", "results", file, "--out", tmp_path / "a.h5")
    assert STALE in " ".join(sweepmap("report", tmp_path / "a.h5", env=NO_DRAWING).stdout.split())


def test_a_table_counts_the_scored_rows_that_a_stage_trained_on_under_another_name(tmp_path):
    rows = rows_of("toy_aux_nli")[:30]
    lines = ["premise\thypothesis\tlabel", *(f"{row['text_a']}\t{row['text_b']}\t{row['label']}" for row in rows)]
    (tmp_path / "extra.tsv").write_text("\n".join(lines) + "\n")
    stages = {"first": {"train": "toy_aux_nli", "epochs": 1, "subsample.count": "none"}}
    job = write_job(tmp_path, eval="extra.tsv", start_from="first", sections={"stages": stages}, **FIRST)
    assert "extra is scored on rows that were TRAINED ON" in " ".join(train(job, tmp_path / "out").stdout.split())


def test_a_stages_epoch_that_is_chosen_on_an_evaluation_set_is_called_optimistic(tmp_path):
    sections = {"stages": {"first": {"dev": "toy_aux_nli", "eval": "none"}}}
    job = write_job(tmp_path, eval="toy_aux_nli", start_from=STARTS["best"], sections=sections)
    assert "chosen on toy_aux_nli, an EVALUATION set" in " ".join(plan(job)["warnings"])
