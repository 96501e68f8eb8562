"""Sweeps over three nodes of a real Slurm."""

import contextlib
import os
import signal
from pathlib import Path

import pytest
from cluster.private_slurm import NODES, log_of
from support.sweeps import assert_same_logits, logits_of, provenances, wait_for, wait_for_training, write_job

LONG = {"epochs": 30, "record_train": "none"}
LAUNCHERS = pytest.mark.parametrize("launcher", ["srun", "mpirun"])


def trainers_of(slurm):
    """The id, host and GPU of each that lives."""
    found = []
    for node in NODES:
        for pid in slurm.hosts[node].processes():
            with contextlib.suppress(OSError, KeyError):
                if Path(f"/proc/{pid}/comm").read_text().startswith("sweepmap-train"):
                    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
                    found.append((pid, node, dict(x.partition("=")[::2] for x in entries)["CUDA_VISIBLE_DEVICES"]))
    return found


def cards_in_use(slurm):
    trainers = trainers_of(slurm)
    cards = [(host, gpu) for pid, host, gpu in trainers]
    # Twice, as one may have ended and the next begun while the list was made.
    assert len(set(cards)) == len(cards) or trainers != trainers_of(slurm), f"a card has two trainers: {trainers}"
    return set(cards)


@LAUNCHERS
@pytest.mark.parametrize(
    "request_",
    [
        {"gpus_per_node": 4, "ranks_per_node": 2},
        {"gpus_per_node": 0, "ranks_per_node": 2, "sbatch": ["--gpus-per-task=2"]},
    ],
    ids=["gres", "per-task"],
)
def test_each_card_of_each_node_gets_a_run_and_its_share_of_the_cores(slurm, tmp_path, out, launcher, request_):
    job = write_job(tmp_path, {"seed": list(range(8))}, epochs=1)
    setup = ["mkdir bin", f"install -m 755 {tmp_path}/counting bin/srun", "PATH=$PWD/bin:$PATH"]
    # What each task of a step is granted, which control groups would hold it to.
    (tmp_path / "counting").write_text(
        "#!/bin/sh\n[ $1 = --overlap ] ||\n"
        "/usr/bin/srun --ntasks-per-node=1 --ntasks=2 --mpi=none printenv SLURM_CPUS_ON_NODE >cores\n"
        'exec /usr/bin/srun "$@"'
    )
    number = slurm.submit(job, out, nodes=2, cores_per_rank=2, launcher=launcher, setup=setup, **request_)
    assert slurm.exit_status(number) == 0, log_of(out, number)
    cards = {(each["host"], each["gpu"]) for each in provenances(out)}
    assert len(cards) == 8 and {gpu for host, gpu in cards} == set("0123")
    assert (tmp_path / "cores").read_text().split() == ["2" if launcher == "srun" else "4"] * 2


def test_ranks_that_are_confined_to_their_own_cards_keep_them(slurm, tmp_path, out):
    (tmp_path / "confine").write_text(
        "for gpu in 0 1 2 3; do [ $((gpu / 2)) = $SLURM_LOCALID ] || mount --bind confine /dev/nvidia$gpu; done\n"
        'CUDA_VISIBLE_DEVICES=0,1 exec "$@"'
    )
    step = ["srun", "--mpi=pmix", "--nodes=1", "--ntasks=2", "--gpus-per-task=2", "unshare", "--mount", "sh", "confine"]
    job = write_job(tmp_path, epochs=1)
    assert "on 4 slots" in slurm(*step, "sweepmap", "run", job, "--out", out, cwd=tmp_path).stderr


@LAUNCHERS
def test_a_sweep_that_loses_a_node_and_is_requeued_ends_as_an_unbroken_one(
    slurm, tmp_path, out, unbroken_there, launcher
):
    seeds = (1, 2, 3, 4)
    job = write_job(tmp_path, {"seed": seeds}, **LONG)
    number = slurm.submit(job, out, "--checkpoint-every", "0.5s", nodes="1-3", gpus_per_node=1, launcher=launcher)

    wait_for(
        lambda: (
            len(cards_in_use(slurm)) == 3 and len({x.parent for x in out.glob("runs/*/checkpoints/*.checkpoint")}) == 3
        )
    )
    first = [pid for pid, host, gpu in trainers_of(slurm)]
    for pid in first:
        os.kill(pid, signal.SIGSTOP)  # So that no run ends before the loss is known.
    slurm.lose_node("n3")
    wait_for(lambda: "going on with n[1-2]" in log_of(out, number) and log_of(out, number).count("training 4") == 2)
    assert not set(first) & {pid for pid, host, gpu in trainers_of(slurm)}
    wait_for(lambda: cards_in_use(slurm) == {("n1", "0"), ("n2", "0")})
    slurm("scancel", "--batch", "--signal=USR1", number)
    slurm.start_node("n3")
    slurm.start_requeued(number)
    wait_for(lambda: len(cards_in_use(slurm)) == 3)
    wait_for(lambda: not cards_in_use(slurm) and slurm.field(number, "JobState") != "RUNNING")
    assert "goes on in epoch" in log_of(out, number).rpartition("training ")[2]
    assert slurm.exit_status(number) == 0, log_of(out, number)
    assert_same_logits(logits_of(out), unbroken_there(seeds, **LONG))


def test_a_sweep_that_loses_the_node_of_its_script_is_requeued(slurm, tmp_path, out, unbroken_there):
    job = write_job(tmp_path, {"seed": [1, 2]}, **LONG)
    number = slurm.submit(job, out, "--checkpoint-every", "0.2s", nodes=2, gpus_per_node=1)
    wait_for(lambda: len({path.parent for path in out.glob("runs/*/checkpoints/*.checkpoint")}) == 2)
    slurm.lose_node(slurm.field(number, "BatchHost"))
    slurm.start_requeued(number)
    assert slurm.exit_status(number) == 0 and log_of(out, number).count("goes on in epoch") == 2
    assert_same_logits(logits_of(out), unbroken_there((1, 2), **LONG))


@LAUNCHERS
def test_a_pre_empted_sweep_goes_on(slurm, tmp_path, out, unbroken_there, launcher):
    job = write_job(tmp_path, {"seed": [1, 2]}, **LONG)
    number = slurm.submit(job, out, "--checkpoint-every", "0.2s", nodes=2, gpus_per_node=1, launcher=launcher)
    wait_for(lambda: len({path.parent for path in out.glob("runs/*/checkpoints/*.checkpoint")}) == 2)
    slurm("srun", "--partition=urgent", "--nodes=3", "--exclusive", "true")
    slurm.start_requeued(number)
    assert slurm.exit_status(number) == 0 and log_of(out, number).count("goes on in epoch") == 2
    assert_same_logits(logits_of(out), unbroken_there((1, 2), **LONG))


def test_no_more_nodes_are_asked_for_than_the_runs_that_are_left_can_use(slurm, tmp_path, out):
    job = write_job(tmp_path, {"epochs": [1, 10_000]}, record_train="none")
    number = slurm.submit(job, out, nodes=3, gpus_per_node=1)
    wait_for(lambda: len(trainers_of(slurm)) == 2)
    assert slurm.field(number, "NumNodes") == "2"
    wait_for_training(out, runs=2)
    wait_for(lambda: len(trainers_of(slurm)) == 1)
    slurm("scancel", "--batch", "--signal=USR1", number)
    assert slurm.exit_status(number) == 75 and "fewer nodes will do" in log_of(out, number)
    following = log_of(out, number).split()[-1]
    wait_for(lambda: slurm.field(following, "JobState") == "RUNNING" and trainers_of(slurm))
    assert slurm.field(following, "NumNodes") == "1"
