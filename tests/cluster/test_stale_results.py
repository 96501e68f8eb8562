"""Reading results.h5 while a sweep replaces it on NFS, where the reader's descriptor then goes stale."""

import itertools
import shutil

import pytest
from support.sweeps import NO_DRAWING, assert_same_logits, faults, logits_of, run, sweepmap, write_job


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """An output folder with the jobs `job` and `fewer`."""
    folder = tmp_path_factory.mktemp("stale")
    run(write_job(folder, {"remove.count": [0, 5]}, epochs=2), folder / "out", env=NO_DRAWING)
    run(write_job(folder, {"remove.count": [0]}, name="fewer", epochs=2), folder / "out", env=NO_DRAWING)
    return folder / "out"


def stale_reads(tmp_path, step):
    """Environments in which the first read goes stale, then a later one, until a program has not read so often."""
    for read in itertools.count(1, step):
        marker = tmp_path / f"stale-{read}"
        yield read, NO_DRAWING | faults(stale_read=read, once=marker)
        if not marker.exists():
            assert read > 20
            return


def report(results, out, env):
    printed = sweepmap("report", results, "--out", out, env=env).stdout.replace(str(out), "")
    return printed, {file.name: file.read_bytes() for file in out.iterdir()}


def test_a_report_is_the_same_whichever_read_goes_stale(finished, tmp_path):
    results = finished / "job" / "results.h5"
    expected = report(results, tmp_path / "expected", NO_DRAWING)
    for read, env in stale_reads(tmp_path, step=1):
        assert report(results, tmp_path / f"report-{read}", env) == expected, read


def test_an_export_is_the_same_whichever_read_goes_stale(finished, tmp_path):
    for read, env in stale_reads(tmp_path, step=3):
        copy = tmp_path / f"export-{read}" / "results.h5"
        sweepmap("export", "results", finished / "job" / "results.h5", "--out", copy, env=env)
        assert_same_logits(logits_of(tmp_path, copy.parent.name), logits_of(finished))


def test_a_report_ends_although_the_file_is_replaced_many_times_meanwhile(finished, tmp_path):
    results = finished / "job" / "results.h5"
    newer = shutil.copy(results, results.with_name("newer.h5"))
    often = NO_DRAWING | faults(stale_read=25, stale_replacement=newer)
    assert report(results, tmp_path / "found", often) == report(results, tmp_path / "expected", NO_DRAWING)
    assert not newer.exists()


def test_a_file_that_is_always_stale_is_given_up_and_not_called_damaged(finished, tmp_path):
    results = finished / "job" / "results.h5"
    errors = sweepmap("report", results, "--out", tmp_path / "report", env=faults(stale_read=1), status=1).stderr
    assert str(results) in errors and "stale file handle" in errors and "damaged" not in errors
    assert not (tmp_path / "report").exists()


def test_the_results_of_two_grids_are_never_mixed(finished, tmp_path):
    out = shutil.copytree(finished, tmp_path / "out")
    env = faults(stale_read=20, once=tmp_path / "once", stale_replacement=out / "fewer" / "results.h5")
    assert "a changed job replaced it" in sweepmap("report", out / "job" / "results.h5", env=env, status=2).stderr
