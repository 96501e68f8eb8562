"""Times training on a GPU beside Hugging Face Trainer. Needs no data and no weights. tests/gpu/run.sh calls it."""

import argparse
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from compare import print_table
from harness import CannotRun, Comparison, google_benchmark, note, peer_command, run_json

# The papers' batch size, the family, and the vocabulary, width, layers, heads and feed-forward width.
MODELS = {
    "BERT-base": (32, "bert", 30522, 768, 12, 12, 3072),
    "RoBERTa-large": (16, "roberta", 50265, 1024, 24, 16, 4096),
}
TOY = {"a toy": (8, "roberta", 2000, 32, 2, 2, 64)}
PEERS = {"Trainer": ([], 4.0), "Trainer with torch.compile": (["--compile"], 1.0)}


def write_rows(path: Path, batch: int, steps: int) -> None:
    """Made-up tokens in MNLI's lengths: 39 on average, and 88 for the longest of 32."""
    chance = random.Random(1)
    lengths = [min(128, max(5, round(chance.gammavariate(4.3, 9.1)))) for _ in range(batch * steps)]
    padded = fmean(max(lengths[first : first + batch]) for first in range(0, len(lengths), batch))
    note(f"{steps} steps of {batch} rows, {fmean(lengths):.1f} tokens a row, {padded:.1f} when padded")
    rows = ([chance.randrange(3), n, *(chance.randrange(1000, 2000) for _ in range(n)), *[0] * n] for n in lengths)
    path.write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--device", choices=["cuda", "cpu"], default="cuda", help="cpu only tries this script, on a toy"
    )
    parser.add_argument("--seconds", type=float, default=400, help="a peer that would go on past this is ended")
    options = parser.parse_args()
    deadline = time.monotonic() + options.seconds
    models, steps = (MODELS, 100) if options.device == "cuda" else (TOY, 3)
    threads = min(len(os.sched_getaffinity(0)), 4)
    results, complete = [], True
    with tempfile.TemporaryDirectory(prefix="sweepmap-bench-") as scratch:
        arguments, ours = {}, {}
        for name, model in models.items():
            write_rows(Path(scratch, name), model[0], steps)
            arguments[name] = (Path(scratch, name), options.device, *model)
            (ours[name],) = google_benchmark("gpu_benchmark", *arguments[name], threads=threads)
            note(f"{name}: {ours[name]['items_per_second']:.0f} examples/s on {ours[name]['label']}")
        for peer, (flags, target) in PEERS.items():
            for name in models:
                command = peer_command("hugging_face_gpu.py", *arguments[name], *flags)
                try:
                    theirs = run_json(["timeout", max(deadline - time.monotonic(), 1), *command], threads)
                except CannotRun as reason:
                    note(f"{name}, {peer}: NOT RUN: {reason}")
                    complete = False
                    continue
                rates = (ours[name]["items_per_second"], theirs["items_per_second"])
                at_least = target if options.device == "cuda" else None
                results.append(Comparison(f"Training {name}", "examples/s", *rates, peer, at_least=at_least))
    return print_table(results, complete)


if __name__ == "__main__":
    sys.exit(main())
