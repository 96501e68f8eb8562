"""Whole runs on a card that fails them, is too small, or is of another kind."""

import re

import numpy as np
import pytest
from gpu.cards import card_with_room_for, stand_in_with
from support.sweeps import assert_same_logits, logits_of, plan, provenances, run, write_job

SHORT = {"epochs": 2, "subsample": {"count": 64}, "dev": "none", "max_length": 32}


@pytest.fixture(scope="module")
def plain_logits(tmp_path_factory, stand_in):
    folder = tmp_path_factory.mktemp("plain")
    run(write_job(folder, **SHORT, fast_path=False), folder / "out")
    return list(logits_of(folder / "out").values())


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("unmasked", "had a relative error"),
        ("other_masks", "backward pass of attention's dropout"),
        ("throws", "no kernel image"),
        ("aborts", "Aborted"),
    ],
)
def test_a_faulty_fast_path_gives_way_to_the_plain_one(tmp_path, out, plain_logits, fault, cause):
    errors = run(write_job(tmp_path, **SHORT), out, env=stand_in_with(fault=fault)).stderr
    assert cause in errors and "starting again on the plain path" in errors
    (provenance,) = provenances(out)
    assert (provenance["path"], provenance["precision"]) == ("padded", "fp32")
    assert cause in provenance["fast_path_failure"]
    np.testing.assert_array_equal(list(logits_of(out).values()), plain_logits)


def test_a_run_that_fell_back_is_marked_and_redone(tmp_path, out, stand_in):
    job = write_job(tmp_path, **SHORT | {"epochs": 1, "eval": ["toy_challenge"]})
    said = run(job, out, env=stand_in_with(fault="throws") | {"SLURM_JOB_ID": 7}).stdout
    assert "Counted, but fell back on the plain path, in fp32: seed=1" in said
    assert plan(job, "--out", out, "--redo", env={"SLURM_JOB_ID": 7, "SLURM_RESTART_COUNT": 1})["to_train"] == 0
    assert "fell back" not in run(job, out, "--redo").stdout
    assert provenances(out)[0]["precision"] == "bf16"


def long_rows_job(folder, **settings):
    """A batch takes about 2 GB, and little time."""
    (folder / "long.tsv").write_text("text\tlabel\n" + "".join(f"{'the ' * 126}\t{row % 2}\n" for row in range(2048)))
    brief = {"train": "long.tsv", "dev": "none", "epochs": 1, "max_length": 128, "record_train": "during"}
    return write_job(folder, **brief, batch_size=2048, deterministic=True, **settings)


def test_out_of_memory_halves_the_micro_batch_until_it_fits(tmp_path, out):
    with card_with_room_for(0.4) as small:
        errors = run(long_rows_job(tmp_path), out, env=small).stderr
    tried = [int(rows) for rows in re.findall(r"micro_batch (\d+)", errors)]
    assert len(tried) > 1 and tried == [1024, 512, 256, 128][: len(tried)] and "tried again" not in errors
    assert [(p["micro_batch"], p["path"]) for p in provenances(out)] == [(tried[-1], "bucketed")]
    run(long_rows_job(tmp_path, micro_batch=tried[-1]), tmp_path / "asked")
    assert_same_logits(logits_of(out), logits_of(tmp_path / "asked"))


def test_a_run_that_never_fits_fails_with_the_cause(tmp_path, out, stand_in):
    done = run(write_job(tmp_path, **SHORT, batch_size=2), out, status=1, env=stand_in_with(gb=0.01))
    assert "3 attempts failed, the last thus: out of memory" in done.stderr


@pytest.mark.parametrize(
    ("card", "precision"),
    [({"capability": 70}, "fp32"), ({"capability": 110}, "bf16"), ({"fault": "fixed_memory"}, "bf16")],
    ids=["V100", "newer than NVRTC", "virtual"],
)
def test_other_cards_keep_to_the_fast_path(tmp_path, out, stand_in, card, precision):
    run(write_job(tmp_path, **SHORT), out, env=stand_in_with(**card))
    assert [(p["path"], p["precision"]) for p in provenances(out)] == [("bucketed", precision)]


def test_an_allocator_that_was_chosen_for_pytorch_changes_nothing(tmp_path, out):
    run(write_job(tmp_path, **SHORT), out, env={"PYTORCH_CUDA_ALLOC_CONF": "backend:cudaMallocAsync"})
    assert provenances(out)[0]["path"] == "bucketed"
