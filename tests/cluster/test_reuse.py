"""Changing what a finished job scores trains nothing, and gives what a fresh sweep does."""

import csv
import shutil

import pytest
from support.sweeps import (
    NO_DRAWING,
    assert_same_logits,
    cells,
    logits_of,
    plan,
    results,
    run,
    status_of,
    sweepmap,
    write_job,
)

BASE = {"train": "toy_train", "dev": "toy_dev", "subsample.count": 200, "record_train": "none", "epochs": 3}


def train(folder, out="out", *arguments, **settings):
    return run(write_job(folder, **BASE | settings), folder / out, *arguments, env=NO_DRAWING)


def planned(folder, *arguments, **settings):
    return plan(write_job(folder, **BASE | settings), "--out", folder / "out", *arguments)


def by_epoch_and_set(out):
    with results(out) as file:
        (cell,) = cells(file)
    return {key[1:]: logits for key, logits in logits_of(out).items() if key[0] == cell["run"]}


def selected_scores(out):
    with (out / "job/report/metrics.csv").open() as file:
        return [
            {key: row[key] for key in row if key != "run"} for row in csv.DictReader(file) if row["selected"] == "1"
        ]


def test_recording_less_trains_nothing(tmp_path):
    more = {"eval": ["toy_challenge", "toy_aux_nli"], "record_train": "after_epoch"}
    train(tmp_path, **more)
    assert [planned(tmp_path, eval="toy_aux_nli")[key] for key in ["runs", "done", "steps"]] == [1, 1, 0]
    for out in ["out", "fresh"]:
        train(tmp_path, out, eval="toy_aux_nli")
    assert_same_logits(by_epoch_and_set(tmp_path / "out"), by_epoch_and_set(tmp_path / "fresh"))
    assert planned(tmp_path, **more)["to_train"] == 0
    assert len(list(tmp_path.glob("out/runs/*"))) == 1


@pytest.mark.parametrize("kind", ["plain", "second head", "adapters", "child"])
def test_a_new_set_is_scored_from_the_kept_weights(tmp_path, kind):
    settings, added = {"keep_weights": "both"}, "toy_challenge"
    if kind == "second head":
        settings, added = settings | {"aux": "toy_aux_paraphrase"}, "toy_aux_paraphrase"
    if kind == "child":
        settings |= {"start_from": "first", "sections": {"stages": {"first": {"epochs": 1}}}}
    if kind == "adapters":
        train(tmp_path, "base", epochs=1, **settings)
        sweepmap("export", "model", tmp_path / "base/job/results.h5", "--out", tmp_path / "model")
        settings |= {"model": "./model", "lora.rank": 2}
    train(tmp_path, **settings)
    assert planned(tmp_path, eval=added, **settings)["steps"] == 0
    said = train(tmp_path, eval=added, **settings).stdout
    assert "added after training, and scored only at the epochs whose weights were kept" in " ".join(said.split())
    train(tmp_path, "fresh", eval=added, **settings)
    found, expected = by_epoch_and_set(tmp_path / "out"), by_epoch_and_set(tmp_path / "fresh")
    assert (3, added) in found
    assert_same_logits(found, {key: expected[key] for key in found})
    assert selected_scores(tmp_path / "out") == selected_scores(tmp_path / "fresh")
    assert status_of(tmp_path / "out")["pending"] == 0

    for weights in tmp_path.glob("out/runs/*/*_weights") if kind == "plain" else []:
        shutil.rmtree(weights)
        assert planned(tmp_path, eval=added, **settings)["to_train"] == 0
    train(tmp_path, "out", "--redo", eval=added, **settings)
    assert_same_logits(by_epoch_and_set(tmp_path / "out"), expected)


@pytest.mark.parametrize(
    ("kept", "change", "reason"),
    [
        ("none", {"eval": "toy_challenge"}, "no weights were kept"),
        ("last", {"dev": "toy_challenge"}, "a new dev set must be scored at every epoch"),
        ("last", {"record_train": "after_epoch"}, "the training set is recorded at every epoch"),
    ],
)
def test_plan_says_why_a_run_trains_again(tmp_path, kept, change, reason):
    train(tmp_path, keep_weights=kept)
    found = planned(tmp_path, keep_weights=kept, **change)
    assert found["steps"] > 0 and reason in " ".join(found["warnings"])


def test_scores_of_weights_that_were_replaced_are_made_again(tmp_path):
    train(tmp_path, keep_weights="last")
    train(tmp_path, keep_weights="last", eval="toy_challenge")
    before = by_epoch_and_set(tmp_path / "out")[3, "toy_challenge"]
    train(tmp_path, "out", "--redo", keep_weights="last", fast_path=False)
    train(tmp_path, keep_weights="last", eval="toy_challenge", fast_path=False)
    train(tmp_path, "fresh", keep_weights="last", eval="toy_challenge", fast_path=False)
    found, expected = (by_epoch_and_set(tmp_path / out)[3, "toy_challenge"] for out in ["out", "fresh"])
    assert found.tobytes() == expected.tobytes() != before.tobytes()


def test_a_table_says_when_another_job_has_replaced_the_weights_that_scored_a_set(tmp_path):
    train(tmp_path, keep_weights="both")
    train(tmp_path, keep_weights="both", eval="toy_challenge")
    train(tmp_path, "out", "--redo", name="other", fast_path=False)
    said = sweepmap("report", tmp_path / "out/job/results.h5", env=NO_DRAWING).stdout
    assert "trained again after its added sets were scored" in " ".join(said.split())


def test_a_set_that_the_best_epoch_lacks_is_foretold_and_explained(tmp_path):
    settings = {"keep_weights": "last", "optimizer": {"lr": 1e-30}}
    train(tmp_path, **settings)
    done = train(tmp_path, eval="toy_challenge", **settings)
    assert "Report with select: last" in done.stderr
    assert "the set was not scored at epoch 1" in " ".join(done.stdout.split())
