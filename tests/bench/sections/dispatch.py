"""What the sweep itself costs: real ranks and trainers, on runs that have next to nothing to train."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from harness import CannotRun, Comparison, Options, run_json

NEW_RUNS = 20
MPIRUN = ["mpirun", "-np", "2", "--oversubscribe", "--bind-to", "none"]


def write_job(folder: Path, seeds: int, epochs: int = 1) -> str:
    settings = {"model": "toy", "train": "toy_dev", "subsample": {"count": 2}, "epochs": epochs}
    path = folder / "job.yaml"
    path.write_text(json.dumps({"name": "job", "run": settings, "sweep": {"seed": list(range(seeds))}}))
    return str(path)


def sweep(job: str, out: Path) -> None:
    done = subprocess.run(["sweepmap", "run", job, f"--out={out}", "--threads=1"], capture_output=True, text=True)
    if done.returncode != 0:
        raise CannotRun(done.stderr)


def seconds_a_run(folder: Path, finished: int) -> float:
    """From the end of one run to the end of the next, on one slot. The finished runs are links to one real run."""
    out = folder / f"out{finished}"
    sweep(write_job(folder, 1), out)
    job = write_job(folder, finished + NEW_RUNS)
    runs = [out / "runs" / cell["run"] for cell in run_json(["sweepmap", "plan", job, "--json"], threads=1)["grid"]]
    for copy in runs[1:finished]:
        shutil.copytree(runs[0], copy, copy_function=os.link)
    sweep(job, out)
    ends: list[float] = [(new / "state.json").stat().st_mtime for new in runs[finished:]]
    return (max(ends) - min(ends)) / (NEW_RUNS - 1)


def cpu_seconds(pid: str) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def share_of_waiting_rank(folder: Path) -> float:
    """Of two ranks, the first takes the only run."""
    out = folder / "waiting"
    command = [*MPIRUN, "sweepmap", "run", write_job(folder, 1, epochs=10_000), f"--out={out}", "--threads=1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as launcher:
        while not any(out.glob("runs/*/epoch-1.h5")):
            if launcher.poll() is not None:
                raise CannotRun(f"{' '.join(command)} ended with status {launcher.returncode}")
            time.sleep(0.1)
        ranks = [
            pid for file in Path(f"/proc/{launcher.pid}/task").glob("*/children") for pid in file.read_text().split()
        ]
        waiting = next(pid for pid in ranks if b"\0PMIX_RANK=1\0" in Path(f"/proc/{pid}/environ").read_bytes())
        before = cpu_seconds(waiting)
        time.sleep(10)
        share = (cpu_seconds(waiting) - before) / 10
        launcher.terminate()
    return share


def run(options: Options) -> Iterator[Comparison]:
    few, many = (seconds_a_run(options.scratch, finished) for finished in [500, 5000])
    yield Comparison("Starting, storing and ending a run", "s", few, 1, "the limit", at_most=1)
    yield Comparison("The same with 5,000 finished runs", "s", many, few, "with 500", at_most=1.2)
    yield Comparison(
        "A waiting rank", "% of a core", 100 * share_of_waiting_rank(options.scratch), 2, "the limit", at_most=1
    )
