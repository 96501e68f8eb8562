"""Running the real programs on small jobs, and reading what they store with h5py."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np

# Dropout, and steps and scoring batches in every epoch: all that resuming could get wrong.
SMALL_RUN = {
    "model": "toy",
    "train": "toy_dev",
    "dev": "toy_challenge",
    "epochs": 3,
    "dropout": 0.5,
    "optimizer": {"lr": 1e-3, "warmup": 0.1, "weight_decay": 0.01},
}
ONE_HOST = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,sm", "UCX_MEM_EVENTS": "no"}


def write_job(folder, sweep=None, name="job", **run):
    path = Path(folder) / f"{name}.yaml"
    job = {"name": name, "run": SMALL_RUN | run, "sweep": sweep or {"seed": [1]}}
    path.write_text(json.dumps(job, indent=1, default=str))
    return path


def environment(changes=None):
    return os.environ | ONE_HOST | {name: str(value) for name, value in (changes or {}).items()}


def faults(source="faults", **settings):
    """The environment in which that file of tests/cluster causes these."""
    library = Path(shutil.which("sweepmap")).with_name(f"lib{source}.so")
    return {"LD_PRELOAD": library} | {f"FAULT_{name.upper()}": value for name, value in settings.items()}


def command(arguments, ranks=None):
    launcher = ["mpirun", "-np", ranks, "--oversubscribe", "--bind-to", "none"] if ranks else []
    return [str(word) for word in [*launcher, "sweepmap", *arguments]]


def sweepmap(*arguments, status=0, ranks=None, env=None, cwd=None):
    done = subprocess.run(
        command(arguments, ranks), env=environment(env), cwd=cwd, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == status, done.stderr
    return done


def run(job, out, *arguments, **options):
    return sweepmap("run", job, "--out", out, "--threads", 1, *arguments, **options)


@contextlib.contextmanager
def running(job, out, *arguments, ranks=None, env=None):
    """A sweep in the background. `errors()` gives its standard error so far."""
    log = Path(job).with_name(f"{time.monotonic_ns()}.log")
    with log.open("w") as file:
        process = subprocess.Popen(
            command(["run", job, "--out", out, "--threads", 1, *arguments], ranks),
            env=environment(env),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=file,
        )
    process.errors = log.read_text
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def descendants(pid, name):
    """The ids of the processes of that name under `pid`."""
    found = []
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                if Path(f"/proc/{child}/comm").read_text().strip() == name[:15]:
                    found.append(child)
                found += descendants(child, name)
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def results(out, name="job"):
    return h5py.File(Path(out) / name / "results.h5", locking=False)


def cells(file):
    return [json.loads(cell) for cell in file["cells"]]


def logits_of(out, name="job"):
    """Every stored array of logits, by run, epoch and dataset."""
    with results(out, name) as file:
        return {
            (run, int(epoch), dataset): sets[dataset]["logits"][:]
            for run, group in file["runs"].items()
            for epoch, sets in group["epochs"].items()
            for dataset in sets
        }


def provenances(out, name="job"):
    with results(out, name) as file:
        return [json.loads(run.attrs["provenance"]) for run in file["runs"].values()]


def assert_same_logits(found, expected):
    assert expected and found.keys() == expected.keys()
    different = [key for key in expected if not np.array_equal(found[key], expected[key], equal_nan=True)]
    assert not different, f"logits differ in {different}"


def status_of(out):
    return json.loads(sweepmap("status", out, "--json").stdout)
