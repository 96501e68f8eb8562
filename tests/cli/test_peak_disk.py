"""The disk use that `plan` forecasts, against that of real sweeps."""

import contextlib
import os

import pytest
from support.sweeps import NO_DRAWING, faults, plan, run, running, sweepmap, wait_for, write_job


def bytes_in(out):
    """Without the report, which the forecast leaves out."""
    total = 0
    for folder, _, files in os.walk(out):
        for name in files if folder != str(out / "job" / "report") else []:
            with contextlib.suppress(FileNotFoundError):
                total += os.path.getsize(os.path.join(folder, name))
    return total


@pytest.mark.parametrize("slots", [1, 2])
def test_the_peak_is_that_of_every_slot_writing_its_third_checkpoint(tmp_path, slots):
    out = tmp_path / "out"
    job = write_job(tmp_path, {"seed": [1, 2, 3]}, epochs=2, batch_size=1)
    forecast = plan(job, "--out", out, "--slots", slots)
    assert forecast["slots"] == slots

    def all_write_a_third():
        folders = list(out.glob("runs/*/checkpoints"))
        return len(folders) == slots and all(len(list(folder.glob("*.checkpoint"))) >= 2 for folder in folders)

    stall = tmp_path / "stall"
    with running(job, out, "--slots", slots, "--checkpoint-every", 0, env=faults(stall_after=stall)):
        wait_for(all_write_a_third)
        stall.touch()
        wait_for(lambda: bytes_in(out) > 0.85 * forecast["peak_bytes"], seconds=30)
        wait_for(lambda: len(list(out.glob("runs/*/checkpoints/*.part"))) == slots)
        assert bytes_in(out) <= forecast["peak_bytes"]


def test_a_sweep_that_keeps_weights_stays_under_the_peak_and_leaves_the_rest(tmp_path):
    out = tmp_path / "out"
    job = write_job(tmp_path, {"remove.count": [0, 5]}, keep_weights="best", batch_size=64)
    forecast = plan(job, "--out", out)
    seen = []
    with running(job, out, "--checkpoint-every", 0, env=NO_DRAWING) as sweep:
        wait_for(lambda: seen.append(bytes_in(out)) or sweep.poll() is not None)
    assert sweep.returncode == 0
    assert 0.6 * forecast["peak_bytes"] < max(seen) <= forecast["peak_bytes"]
    assert bytes_in(out) == pytest.approx(forecast["peak_bytes"] - forecast["checkpoint_bytes_per_slot"], rel=0.05)
    assert bytes_in(out / "datasets") == pytest.approx(forecast["input_bytes"], rel=0.1)
    assert plan(job, "--out", out)["peak_bytes"] == 0


def test_only_slots_that_get_a_run_count_and_stored_inputs_do_not(tmp_path):
    job = write_job(tmp_path, {"seed": [1, 2]}, epochs=1)
    one, two, many = (plan(job, "--slots", slots, cwd=tmp_path) for slots in (1, 2, 50))
    assert many["peak_bytes"] == two["peak_bytes"] == one["peak_bytes"] + one["checkpoint_bytes_per_slot"]
    assert "on 1 slot" in (text := sweepmap("plan", job, cwd=tmp_path).stdout) and "each further slot adds" in text
    run(job, tmp_path / "out", "--set", "seed=1", env=NO_DRAWING)
    assert one["input_bytes"] > 0 == plan(job, cwd=tmp_path)["input_bytes"]


def test_a_site_gives_the_number_of_slots(tmp_path):
    (tmp_path / "site.yaml").write_text("{time: 1h, nodes: 1-4, gpus_per_node: 2}")
    job = write_job(tmp_path, {"seed": [1, 2, 3, 4]})
    on_site, on_four = (plan(job, *option, cwd=tmp_path) for option in [["--site", "site.yaml"], ["--slots", 4]])
    assert (on_site["slots"], on_site["peak_bytes"]) == (4, on_four["peak_bytes"])
