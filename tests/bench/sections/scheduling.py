"""The real scheduler on the papers' runs and simulated time. It is told only their estimated operations."""

import heapq
import json
import random
import subprocess
from collections.abc import Iterator
from time import perf_counter
from typing import Any

from harness import ROOT, CannotRun, Comparison, Options, run_json

SLOTS = [8, 16, 32, 64, 128, 256, 512]
# A model of a GPU, not a measurement: products at a fixed rate, and AdamW bound by memory, at 28 bytes a parameter.
FLOPS_A_SECOND = 400e12
BYTES_A_SECOND = 3e12
START_SECONDS = 20
PARAMETERS = {
    "bert-scratch": 110e6,
    "bert-base": 110e6,
    "roberta-base": 125e6,
    "bert-large": 335e6,
    "roberta-large": 355e6,
}


def papers_runs(options: Options) -> list[dict[str, Any]]:
    """With no data at hand, `plan` goes by the datasets' official sizes."""
    jobs = sorted([*ROOT.glob("jobs/tu2020-*.yaml"), *ROOT.glob("jobs/ood2021-*.yaml")])
    command = ["sweepmap", "plan", *map(str, jobs), "--json", f"--data={options.scratch}", f"--out={options.scratch}"]
    done = subprocess.run(command, capture_output=True, text=True)
    runs = {cell["run"]: cell for cell in json.loads(done.stdout or "{}").get("grid", [])}
    if not runs or not all(run["flops"] > 0 for run in runs.values()):
        raise CannotRun(f"the papers' jobs could not be planned:\n{done.stderr}")
    return list(runs.values())


def longest_first(seconds: list[float], slots: int) -> float:
    free_at = [0.0] * slots
    for time in sorted(seconds, reverse=True):
        heapq.heapreplace(free_at, free_at[0] + time)
    return max(free_at)


def random_graph(seconds: list[float], size: int = 5000) -> list[tuple[float, int]]:
    """Each run's time, and the run that it starts from or -1. Chains are up to four long."""
    draw = random.Random(1)
    graph: list[tuple[float, int]] = []
    while len(graph) < size:
        stage = -1
        for _ in range(draw.randint(0, 3)):
            graph.append((draw.choice(seconds), stage))
            stage = len(graph) - 1
        graph += [(draw.choice(seconds), stage) for _ in range(draw.randint(1, 8))]
    return graph[:size]


def graph_of_runs(options: Options, seconds: list[float]) -> Iterator[Comparison]:
    graph = random_graph(seconds)
    draw = random.Random(2)
    file = options.scratch / "graph.txt"
    file.write_text("".join(f"{taken * draw.uniform(0.8, 1.2)} {taken} {stage}\n" for taken, stage in graph))
    ends: list[float] = []
    for taken, stage in graph:
        ends.append(taken + (ends[stage] if stage >= 0 else 0))
    for slots in SLOTS[:-1]:
        hours = float(run_json(["scheduler_simulation", slots, file], threads=1)) / 3600
        bound = max(sum(taken for taken, _ in graph) / slots, *ends) / 3600
        yield Comparison(
            f"A graph of {len(graph)} runs on {slots} slots",
            "simulated hours",
            hours,
            bound,
            "lower bound",
            at_most=1.1,
        )

    job = options.scratch / "graph.yaml"
    methods = {f"m{i}": {"start_from": "second", "optimizer.lr": 1e-5 * (1 + i)} for i in range(8)}
    stages = {"first": {}, "second": {"start_from": "first"}}
    settings = {"model": "toy", "train": "toy_train", "dev": "toy_dev"}
    job.write_text(
        json.dumps({"run": settings, "stages": stages, "sweep": {"method": methods, "seed": list(range(500))}})
    )
    start = perf_counter()
    runs = run_json(["sweepmap", "plan", job, "--json", f"--out={options.scratch}"], threads=1)["runs"]
    yield Comparison(
        f"Planning a graph of {runs} runs", "seconds", perf_counter() - start, 10, "ten seconds", at_most=1
    )


def run(options: Options) -> Iterator[Comparison]:
    runs = papers_runs(options)
    exact = [
        START_SECONDS + run["flops"] / FLOPS_A_SECOND + run["steps"] * 28 * PARAMETERS[run["model"]] / BYTES_A_SECOND
        for run in runs
    ]
    draw = random.Random(1)
    noisy = [time * draw.uniform(0.95, 1.05) for time in exact]

    def ours(seconds: list[float], slots: int) -> float:
        file = options.scratch / "runs.txt"
        file.write_text("".join(f"{run['flops']} {time} -1\n" for run, time in zip(runs, seconds, strict=True)))
        return float(run_json(["scheduler_simulation", slots, file], threads=1))

    for slots in SLOTS:
        what = f"{len(runs)} runs on {slots} slots"
        hours = ours(exact, slots) / 3600
        known = longest_first(exact, slots) / 3600
        yield Comparison(what, "simulated hours", hours, known, "longest first, times known", at_most=1.02)
        yield Comparison(what, "simulated hours", hours, max(sum(exact) / slots, max(exact)) / 3600, "lower bound")
    worst = max(SLOTS, key=lambda slots: ours(noisy, slots) / longest_first(noisy, slots))
    yield Comparison(
        f"The same, each time off by up to 5%: the worst case, {worst} slots",
        "simulated hours",
        ours(noisy, worst) / 3600,
        longest_first(noisy, worst) / 3600,
        "longest first, times known",
    )
    yield from graph_of_runs(options, exact)
