"""Times training on a GPU beside transformers. Needs no data and no weights. tests/gpu/run.sh calls it."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from compare import print_table
from gpu_cases import CASES, TOY, row_lengths, write_rows
from harness import CannotRun, Comparison, google_benchmark, note, peer_command, run_json

# Each one's name in the table, and the least ratio that we aim for.
PEERS = {
    "trainer": ("Trainer", 4.0),
    "compiled": ("Trainer with torch.compile", 1.0),
    "graphs": ("transformers with CUDA graphs", 1.0),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; by default BERT and RoBERTa")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda", help="cpu only tries this script")
    parser.add_argument("--seconds", type=float, default=400, help="a peer that would go on past this is ended")
    return parser.parse_args()


def main() -> int:
    options = parse_arguments()
    deadline = time.monotonic() + options.seconds
    cases = {name: CASES[name] for name in options.case or ["bert-base", "roberta-large"]}
    if options.device == "cpu":
        cases, options.steps = {"toy": TOY}, 3
    threads = min(len(os.sched_getaffinity(0)), 4)
    results, complete = [], True
    with tempfile.TemporaryDirectory(prefix="sweepmap-bench-") as scratch:
        ours = {}
        for name, case in cases.items():
            rows = write_rows(Path(scratch, name), row_lengths(case.batch_size * options.steps))
            arguments = [rows, f"device={options.device}", *case.arguments()]
            (timed,) = google_benchmark("gpu_benchmark", *arguments, threads=threads)
            ours[name] = timed["items_per_second"]
            note(f"{name}: {ours[name]:.0f} examples/s, {1e3 * case.batch_size / ours[name]:.2f} ms, {timed['label']}")
        for peer in options.peers:
            against, target = PEERS[peer]
            for name in cases:
                command = peer_command("hugging_face_gpu.py", Path(scratch, name), options.device, name, peer)
                try:
                    theirs = run_json(["timeout", max(deadline - time.monotonic(), 1), *command], threads)
                except CannotRun as reason:
                    note(f"{name}, {against}: NOT RUN: {reason}")
                    complete = False
                    continue
                rates = (ours[name], theirs["items_per_second"])
                at_least = target if options.device == "cuda" else None
                results.append(Comparison(f"Training {name}", "examples/s", *rates, against, at_least=at_least))
    return print_table(results, complete)


if __name__ == "__main__":
    sys.exit(main())
