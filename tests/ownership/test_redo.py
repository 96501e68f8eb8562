"""A finished run stays whole until its replacement is, and keeps the weights of every job that shares it."""

import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from ownership.folders import BRIEF, assert_nothing_pending, contents, write
from support import ROOT
from support.results_file import read_csv
from support.sweeps import (
    assert_same_logits,
    faults,
    logits_of,
    plan,
    provenances,
    run,
    running,
    stop_after,
    sweepmap,
    wait_for,
    write_job,
)

TWO_SETS = ["toy_challenge", "toy_aux_nli"]


def job_choosing_on(dev, name, keep="best"):
    others = [other for other in TWO_SETS if other != dev]
    return write_job(
        Path(), name=name, dev=dev, eval=others, keep_weights=keep, epochs=5, **BRIEF | {"subsample": {"count": 256}}
    )


def assert_exports_its_epoch(name, *arguments, out="out"):
    """The exported model gives the logits of the epoch that the job's table shows, or that is asked for."""
    shutil.rmtree("model", ignore_errors=True)
    printed = sweepmap("export", "model", f"{out}/{name}/results.h5", "--out", "model", *arguments).stdout
    epoch = int(printed.split("after epoch ")[1].split()[0])
    assert arguments or {line["epoch"] for line in read_csv(f"{out}/{name}/report/metrics.csv", selected=1)} == {
        str(epoch)
    }
    run(write_job(Path(), name="scored", model="./model", epochs=0, **BRIEF), "scored")
    (expected,) = (logits for key, logits in logits_of(out, name).items() if key[1:] == (epoch, "toy_challenge"))
    np.testing.assert_array_equal(*logits_of("scored", "scored").values(), expected)
    return epoch


def test_jobs_that_choose_on_different_sets_each_get_their_model():
    sweepmap("run", *map(job_choosing_on, TWO_SETS, "ab"), "--threads", 1)
    assert len(list(Path("out/runs").iterdir())) == 1
    assert assert_exports_its_epoch("a") != assert_exports_its_epoch("b")


def test_a_redo_for_one_jobs_weights_keeps_the_others():
    jobs = [*map(job_choosing_on, TWO_SETS, "ab"), job_choosing_on(TWO_SETS[0], "c", "last")]
    run(jobs[0], "out")
    assert "without keeping the weights that the job asks for" in run(jobs[1], "out").stderr
    assert "--redo" in sweepmap("export", "model", "out/b/results.h5", "--out", "model", status=2).stderr
    for job in jobs[1:]:
        run(job, "out", "--redo")
    assert assert_exports_its_epoch("a") != assert_exports_its_epoch("b")
    assert assert_exports_its_epoch("c", "--epoch", "last") == 5
    assert plan(*jobs, "--redo")["to_train"] == 0


@pytest.mark.parametrize(("first", "second"), [("best", "none"), ("none", "best")])
def test_a_run_that_another_job_finishes_has_the_weights_of_both(first, second):
    jobs = {keep: job_choosing_on(TWO_SETS[0], keep, keep).absolute() for keep in [first, second]}
    stop_after("000005-000000000002.checkpoint", jobs[first], Path("out"))
    for keep in [second, first]:
        run(jobs[keep], "out")
    assert assert_exports_its_epoch("best") < 5


def test_the_first_releases_weights_are_checked_against_the_jobs_dev_set_and_outlast_a_redo():
    shutil.copytree(ROOT / "tests/releases/0.1.0", ".", dirs_exist_ok=True)
    for weights in Path("out/runs").glob("*/last_weights"):
        shutil.rmtree(weights)
    epochs = {path: path.read_text() for path in Path("out/runs").glob("*/best_weights/epoch")}
    assert plan("job.yaml", "--set", "keep_weights=best", "--redo")["to_train"] == 0
    next(iter(epochs)).write_text(str(3 - int(epochs[next(iter(epochs))])) + "\n")
    epochs[next(iter(epochs))] = next(iter(epochs)).read_text()
    assert plan("job.yaml", "--set", "keep_weights=best", "--redo")["to_train"] == 1
    run("job.yaml", "out", "--set", "keep_weights=last", "--redo")
    assert {path: path.read_text() for path in epochs} == epochs


def kill_redo_after(moment, job, **more):
    """Freezes the trainer as that file appears, and then kills the sweep."""
    env = faults(after=moment, signal=int(signal.SIGSTOP), once="frozen", **more)
    with running(job, "out", "--redo", "--checkpoint-every", 0, env=env):
        wait_for(Path("frozen").exists)


@pytest.mark.parametrize("moment", ["state.json", "epoch-1.h5", "000002-000000000001", "last_weights", "runs/."])
def test_a_killed_redo_leaves_the_run_as_it_was_and_the_next_ends_it(tmp_path, moment):
    run(write_job(tmp_path, keep_weights="best", **BRIEF), "out")
    (folder,) = Path("out/runs").iterdir()
    write(folder / "notes.txt", "mine")
    write(folder / "best_weights/README.md", "my card")
    write(folder / "best_weights/config.json", "my config")
    logits, before = logits_of("out"), contents(folder)
    job = write_job(tmp_path, keep_weights="last", fast_path=False, **BRIEF)
    kill_redo_after(moment, job)
    assert contents(folder) | {Path("log.txt"): ""} == before | {Path("log.txt"): ""}
    assert_same_logits(logits_of("out"), logits)
    assert "unfinished" not in sweepmap("report", "out/job/results.h5").stdout

    assert "best_weights/config.1.json" in run(job, "out", "--redo").stderr
    assert provenances("out")[0]["path"] == "padded"
    assert [
        (folder / name).read_text() for name in ["notes.txt", "best_weights/README.md", "best_weights/config.1.json"]
    ] == ["mine", "my card", "my config"]
    assert (folder / "last_weights/model.safetensors").exists() and not Path("out/.redo").exists()
    assert_nothing_pending()


def test_a_kill_between_the_two_renames_of_a_file_system_without_swaps_is_undone(tmp_path):
    run(write_job(tmp_path, **BRIEF), "out")
    logits = logits_of("out")
    job = write_job(tmp_path, keep_weights="last", **BRIEF)
    kill_redo_after(".old", job, no_exchange=1)
    assert "training 1" not in run(job, "out").stderr
    assert_same_logits(logits_of("out"), logits)
    run(job, "out", "--redo", env=faults(no_exchange=1))
    assert [path.parent.name for path in Path("out/runs").glob("*/*_weights")] == [key[0] for key in list(logits)[:1]]


def test_a_run_that_resumed_on_another_path_is_marked_and_redone(tmp_path):
    job = write_job(tmp_path, **BRIEF)
    stop_after("000002-000000000001.checkpoint", job, Path("out"), "--set", "fast_path=false")
    assert "resumed on another device or path (cpu padded fp32, then cpu packed fp32)" in run(job, "out").stdout
    assert "resumed on" not in run(job, "out", "--redo").stdout
    run(job, "unbroken")
    assert_same_logits(logits_of("out"), logits_of("unbroken"))


def test_a_run_that_is_not_as_the_job_asks_is_noted_under_the_table(tmp_path):
    run(write_job(tmp_path, epochs=1, **BRIEF), "out")
    assert "Some runs were trained on the fast path" in run("job.yaml", "out", "--set", "fast_path=false").stdout
    assert "Some runs" not in run("job.yaml", "out", "--set", "fast_path=false", "--redo").stdout
