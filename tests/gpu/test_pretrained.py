"""Pretrained MiniLM on real MNLI and HANS rows, from the job to the report."""

import gzip
import itertools
import signal

import pytest
from gpu.cards import is_stand_in, relative_error, stand_in_with
from support.results_file import read_csv
from support.sweeps import NO_DRAWING, assert_same_logits, faults, logits_of, provenances, run, write_job

SETTINGS = {
    "train": "mnli.tsv",
    "dev": "none",
    "eval": ["hans.txt"],
    "epochs": 1,
    "batch_size": 8,
    "dropout": 0,
    "optimizer": {"lr": 5e-5, "weight_decay": 0.01},
    "deterministic": True,
}


@pytest.fixture(scope="module")
def job(tmp_path_factory, shared_data, hub_model):
    folder = tmp_path_factory.mktemp("minilm")
    sources = {"mnli.tsv": ("mnli/train_sample.tsv.gz", 48), "hans.txt": ("hans/heuristics_evaluation_set.txt.gz", 100)}
    for name, (source, rows) in sources.items():
        with gzip.open(shared_data / source, "rb") as lines:
            (folder / name).write_bytes(b"".join(itertools.islice(lines, 0, 200 * rows + 1, 200)))
    model = hub_model("sentence-transformers/all-MiniLM-L6-v2")
    return write_job(folder, {"seed": [1, 2]}, report=[{"table": "accuracy"}], model=model, **SETTINGS)


@pytest.fixture(scope="module")
def on_the_cpu(job):
    run(job, job.parent / "cpu", "--set=device=cpu", ranks=2, env=NO_DRAWING)
    return logits_of(job.parent / "cpu")


@pytest.fixture(scope="module")
def on_two_ranks(job):
    cards = {"CUDA_VISIBLE_DEVICES": "0,1"} if is_stand_in() else {}
    run(job, job.parent / "out", ranks=2, env=NO_DRAWING | cards)
    return job.parent / "out"


def of_its_run(out, logits):
    return {key: logits[key] for key in logits_of(out)}


def test_two_ranks_give_the_logits_of_the_cpu_and_a_table(on_two_ranks, on_the_cpu):
    ran = provenances(on_two_ranks)
    assert {(each["device"][:4], each["path"], each["precision"]) for each in ran} == {("cuda", "bucketed", "bf16")}
    assert not is_stand_in() or {each["gpu"] for each in ran} == {"0", "1"}
    assert relative_error(logits_of(on_two_ranks), on_the_cpu) < 0.02
    (hans,) = (line for line in read_csv(on_two_ranks / "job/report/accuracy.csv") if line["dataset"] == "hans")
    assert 0 < float(hans["mean"]) < 1


def test_it_resumes_after_a_kill_bit_for_bit(job, out, on_two_ranks):
    kill = faults(after="000001-000000000003", signal=int(signal.SIGKILL), once=out.with_name("once"))
    assert "goes on in epoch 1" in run(job, out, "--set=seed=1", "--checkpoint-every", 0, env=NO_DRAWING | kill).stderr
    assert_same_logits(logits_of(out), of_its_run(out, logits_of(on_two_ranks)))


def test_it_falls_back_when_a_later_rehearsal_fails(job, out, on_the_cpu, stand_in):
    # Only a batch that is scored has so many, so the self-check and the training pass.
    fault = stand_in_with(fault="throws", sequences=20)
    errors = run(job, out, "--set=seed=1", "--checkpoint-every", 0, env=NO_DRAWING | fault).stderr
    assert "a CUDA graph could not be recorded" in errors and "goes on in epoch 1" in errors
    assert "tried again" not in errors and provenances(out)[0]["path"] == "padded"
    assert relative_error(logits_of(out), of_its_run(out, on_the_cpu)) < 0.02
