"""From a file of pairs to a trainer that is ready for its first step, at MNLI's size and at ten times that."""

import json
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import mnli
from harness import CannotRun, Comparison, Options, Usage, measure

ROWS = 400_000
GROWTH = 10
LIMIT_SECONDS = 10
TOKENIZER = "google-bert/bert-base-uncased"
# What a model costs to load does not grow with the data, and would hide what does.
TINY_SHAPE = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}


def halves(text: str) -> tuple[str, str]:
    words = text.split()
    return " ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :])


def write_pairs(path: Path, pairs: list[tuple[str, str, str]], rows: int) -> None:
    """A row joins the first halves of one real pair to the second halves of another, and no two rows the same two."""
    parts = [(*halves(a), *halves(b), label) for a, b, label in pairs]
    with path.open("w") as file:
        file.write("index\tsentence1\tsentence2\tgold_label\n")
        for row in range(rows):
            a_start, _, b_start, _, label = parts[row % len(parts)]
            _, a_end, _, b_end, _ = parts[(row + 1 + row // len(parts)) % len(parts)]
            file.write(f"{row}\t{a_start} {a_end}\t{b_start} {b_end}\t{label}\n")


def write_model(folder: Path) -> None:
    shutil.copytree(mnli.tokenizer_folder(TOKENIZER), folder, ignore=shutil.ignore_patterns("*.safetensors"))
    config = folder / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | TINY_SHAPE))


def write_job(options: Options, rows: int) -> Path:
    """Removal by overlap is the dearest way to choose rows."""
    write_pairs(options.scratch / "train.tsv", mnli.read_pairs(options), rows)
    settings = {
        "model": str(options.scratch / "model"),
        "pretrained": False,
        "train": "train.tsv",
        "dev": "mnli_dev_matched",
        "remove": {"by": "overlap", "fraction": 0.01},
    }
    path = options.scratch / "job.yaml"
    path.write_text(json.dumps({"name": "job", "run": settings}))
    return path


def peak_megabytes(pid: int) -> float:
    """The peaks of a process and of its children, added up."""
    folder = Path(f"/proc/{pid}")
    children = [int(child) for file in folder.glob("task/*/children") for child in file.read_text().split()]
    own = int(re.findall(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[0]) * 1024 / 1e6
    return own + sum(map(peak_megabytes, children))


def until_first_step(command: list[str], out: Path) -> Usage:
    """A trainer first writes its state when it has its rows, tokens and weights."""
    start = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sweep:
        while not any(out.glob("runs/*/state.json")):
            if sweep.poll() is not None:
                raise CannotRun(f"{command} ended with status {sweep.returncode}:\n{sweep.communicate()[1]}")
            time.sleep(0.02)
        usage = Usage(time.perf_counter() - start, peak_megabytes(sweep.pid))
        sweep.terminate()
        said = sweep.communicate()[1]
    if sweep.returncode != 75:
        raise CannotRun(f"{command} was not training:\n{said}")
    return usage


def prepare(options: Options, rows: int) -> dict[str, Usage]:
    out = options.scratch / "out"
    arguments = [
        str(write_job(options, rows)),
        f"--out={out}",
        f"--data={options.data}",
        f"--threads={options.threads}",
    ]
    usages = {
        "Planning and auditing": measure(["sweepmap", "plan", *arguments]),
        "Starting to train on": until_first_step(["sweepmap", "run", *arguments], out),
    }
    shutil.rmtree(out)
    return usages


def run(options: Options) -> Iterator[Comparison]:
    write_model(options.scratch / "model")
    small, large = (prepare(options, rows) for rows in [ROWS, GROWTH * ROWS])
    for task, few in small.items():
        many = large[task]
        yield Comparison(f"{task} {ROWS:,} pairs", "s", few.seconds, LIMIT_SECONDS, "the limit", at_most=1)
        what, against = f"{task} {GROWTH * ROWS:,} pairs", f"{ROWS:,} pairs"
        yield Comparison(what, "s", many.seconds, few.seconds, against, at_most=GROWTH)
        yield Comparison(f"{what}, peak memory", "MB", many.megabytes, few.megabytes, against, at_most=GROWTH)
