"""One sweep at a time in a folder, and what `status` shows of it."""

import json
import socket
import threading
import time

import pytest
from support.sweeps import faults, results, run, running, status_of, sweepmap, wait_for, wait_for_training, write_job


@pytest.mark.parametrize("has_flock", [True, False])
def test_a_second_sweep_is_refused_until_the_first_is_dead(tmp_path, out, has_flock):
    env = {} if has_flock else faults(no_flock=1)
    short = write_job(tmp_path, name="short", epochs=1)
    with running(write_job(tmp_path, epochs=10_000), out, env=env) as first:
        wait_for_training(out)
        errors = run(short, out, status=2, env=env).stderr
        assert f"in use by process {first.pid} on {socket.gethostname()}" in errors
    run(short, out, env=env)
    sweepmap("report", out / "short/results.h5", env=env)
    assert not (out / ".holder.json").exists()


def test_wait_queues_behind_the_holder(tmp_path, out):
    with running(write_job(tmp_path, epochs=10_000), out) as first:
        wait_for_training(out)
        with running(write_job(tmp_path, name="short", epochs=1), out, "--wait", "5m") as second:
            time.sleep(1)
            assert second.poll() is None and not (out / "short").exists()
            first.terminate()
            assert (first.wait(), second.wait()) == (75, 0)


@pytest.mark.parametrize("has_flock", [True, False])
def test_a_holder_on_another_host_counts_while_its_heart_beats(tmp_path, out, has_flock):
    env = {} if has_flock else faults(no_flock=1)
    job = write_job(tmp_path, epochs=1)
    out.mkdir()
    stopped = threading.Event()

    def write_note(age):
        note = {"host": "gpu07", "pid": 812, "slurm_job_id": "4411", "machine": "gpu07", "beat": time.time() - age}
        (out / "note").write_text(json.dumps(note))
        (out / "note").replace(out / ".holder.json")

    def beat():
        while not stopped.wait(0.2):
            write_note(age=3600)  # That host's clock is an hour behind.

    write_note(age=0)
    heart = threading.Thread(target=beat)
    heart.start()
    try:
        assert "process 812 on gpu07 (Slurm job 4411)" in run(job, out, status=2, env=env).stderr
    finally:
        stopped.set()
        heart.join()
    run(job, out, env=env)


def test_status_and_results_show_a_running_sweep(tmp_path, out):
    with running(write_job(tmp_path, {"seed": [1, 2]}, epochs=10_000), out) as sweep:
        wait_for(lambda: any(out.glob("runs/*/epoch-2.h5")) and status_of(out)["seconds_left"])
        status = status_of(out / "job")
        assert (status["running"], status["pending"]) == (1, 1) and str(sweep.pid) in status["holder"]
        first = status["runs"][0]
        assert first["state"] == "running" and first["host"] == socket.gethostname()
        assert first["epoch"] >= 1 and 0 <= first["dev_accuracy"] <= 1 and first["examples_per_second"] > 0
        assert " left" in sweepmap("status", out).stdout
        with results(out) as file:
            assert file["runs"][first["id"]].attrs["status"] == "running"


def test_status_of_a_folder_without_a_sweep_is_refused(tmp_path):
    assert "no sweep has started here" in sweepmap("status", tmp_path, status=2).stderr


def test_status_tells_what_is_damaged_or_only_submitted_and_shows_the_rest(tmp_path, out):
    run(write_job(tmp_path, {"seed": [1, 2]}, epochs=1), out)
    for job, file in [("old", "status.json"), ("queued", "job.sbatch")]:
        (out / job).mkdir()
        (out / job / file).write_text("junk")
    assert sweepmap("status", out, "--saved").stdout == "2\n"
    next(out.glob("runs/*/epoch-1.h5")).unlink()
    damaged, queued = status_of(out)["notes"]
    assert "status.json is damaged" in damaged and "has not begun to train" in queued
    (tmp_path / "link").symlink_to(out / "job")
    assert sorted(run["state"] for run in status_of(tmp_path / "link")["runs"]) == ["done", "pending"]
