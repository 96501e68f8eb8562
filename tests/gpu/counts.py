"""Counts each case's kernels, bytes and memory on the stand-in for CUDA. On a real GPU it gives only the memory."""

import argparse
import functools
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.gpu_cases import CASES, row_lengths, write_rows
from gpu.cards import is_stand_in, stand_in_with

STEPS = 3000
COLUMNS = ["kernels", "pointwise_gb", "fp32_tflop", "activations_gb", "peak_gb", "weights_gb"]


@functools.cache
def rows_for(folder, batch_size, steps):
    """The last step is the one that is counted: 39 tokens a row, and 90 in the longest."""
    usual = [90] + [round((39 * batch_size - 90) / (batch_size - 1))] * (batch_size - 1)
    return write_rows(Path(folder, f"{batch_size}-{steps}"), row_lengths(batch_size * (steps - 1)) + usual)


def count(case, folder, steps=STEPS, **card):
    environment = os.environ | stand_in_with(only_count=1, **card)
    command = ["gpu_counts", rows_for(folder, case.batch_size, steps), *case.arguments()]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def count_all(names, folder, steps=STEPS):
    for name in names:
        rows_for(folder, CASES[name].batch_size, steps)
    # A real card is shared, and two large cases may not fit it.
    with ThreadPoolExecutor(2 if is_stand_in() else 1) as pool:
        return list(pool.map(lambda name: {"case": name} | count(CASES[name], folder, steps), names))


def main():
    parser = argparse.ArgumentParser(prog="./dev cuda counts", description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)}; all by default")
    parser.add_argument("--steps", type=int, default=STEPS, help="over which the memory is watched")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if unknown := [name for name in options.cases if name not in CASES]:
        parser.error(f"no case '{unknown[0]}'; choose from {', '.join(CASES)}")
    if options.steps < 2:
        parser.error("--steps must be at least 2")
    with tempfile.TemporaryDirectory() as folder:
        counts = count_all(options.cases or list(CASES), folder, options.steps)
    if options.json:
        json.dump(counts, sys.stdout, indent=1)
        print()
        return
    columns = [column for column in COLUMNS if column in counts[0]]
    print(f"| case | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for each in counts:
        print(f"| `{each['case']}` | {' | '.join(f'{round(each[column], 2):,}' for column in columns)} |")


if __name__ == "__main__":
    main()
