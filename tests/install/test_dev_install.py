"""`./dev install`, used with the checkout and the cache out of sight."""

import json
import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import ROOT, missing
from support.sweeps import ONE_HOST, assert_same_logits, logits_of, run, write_job

pytestmark = pytest.mark.slow
ENVIRONMENT = Path(os.environ["CONDA_PREFIX"])


def install(prefix):
    for_the_cpu = {"SWEEPMAP_CUDA": "0", "SWEEPMAP_LIBTORCH": "", "SWEEPMAP_MPI": ""}
    command = [ROOT / "dev", "install", prefix]
    return subprocess.run(command, env=os.environ | for_the_cpu, capture_output=True, text=True)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed")
    done = install(prefix)
    assert done.returncode == 0, done.stderr
    assert "It needs neither" in done.stdout
    return prefix


def alone(folder, *command):
    """Runs it in that folder, in a mount namespace in which the checkout and the cache are empty."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode != 0:
        missing("this user may not make a mount namespace")
    hide = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'
    as_root = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    bare = ONE_HOST | as_root | {"PATH": "/usr/bin:/bin", "HOME": str(folder), "CUDA_VISIBLE_DEVICES": ""}
    words = [*unshare, "sh", "-c", hide, "sh", ENVIRONMENT.parent, ROOT, *command]
    done = subprocess.run(words, cwd=folder, env=bare, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def builds_in(environment):
    records = [json.loads(path.read_bytes()) for path in environment.glob("conda-meta/*.json")]
    return {record["name"]: record["url"] for record in records}


def test_it_reads_parquet_trains_under_its_mpirun_and_draws_without_checkout_or_cache(prefix, tmp_path):
    rows = {"premise": ["a b", "b c", "c a"], "hypothesis": ["a", "b", "b"]}
    pq.write_table(pa.table(rows | {"label": ["entailment", "neutral", "contradiction"]}), tmp_path / "test.parquet")
    job = write_job(tmp_path, {"seed": [1, 2]}, epochs=2, eval=["test.parquet"], report=[{"curve": "learning"}])
    mpirun = [prefix / "share/sweepmap/mpirun", "-np", "2", "--oversubscribe", "--bind-to", "none"]
    alone(tmp_path, *mpirun, prefix / "bin/sweepmap", "run", job, "--threads", "1")
    for ending in ("png", "pdf", "svg"):
        assert (tmp_path / f"out/job/report/learning.{ending}").stat().st_size > 0

    run(job, tmp_path / "from the checkout")
    assert_same_logits(logits_of(tmp_path / "out"), logits_of(tmp_path / "from the checkout"))


def test_it_has_the_builds_that_it_was_linked_against_and_no_tools(prefix):
    runtime = prefix / "lib/sweepmap"
    builds = builds_in(runtime)
    assert builds.items() <= builds_in(ENVIRONMENT).items()
    assert {"libtorch", "openmpi", "libparquet", "ca-certificates"} <= builds.keys()
    tools = ("gcc", "gxx", "ld_", "binutils", "sysroot", "cmake", "clang", "ruff", "mypy", "pytest", "pytorch", "gtest")
    assert not [name for name in builds if name.startswith(tools)]
    files = list(prefix.rglob("*"))
    assert len(files) < 6000
    assert not [path for path in files if not path.resolve().is_relative_to(prefix)]


def test_installing_again_leaves_the_libraries_that_a_sweep_may_be_using(prefix, tmp_path):
    record = prefix / "lib/sweepmap/conda-meta/history"
    before = record.stat().st_mtime_ns
    assert install(prefix).returncode == 0
    assert record.stat().st_mtime_ns == before
    assert "toy_dev" in alone(tmp_path, prefix / "bin/sweepmap", "inspect", "toy_dev")


def test_a_folder_of_the_users_in_the_way_is_kept(tmp_path):
    notes = tmp_path / "lib/sweepmap/notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    done = install(tmp_path)
    assert done.returncode == 2 and str(notes.parent) in done.stderr
    assert notes.read_text() == "mine" and not (tmp_path / "bin").exists()
