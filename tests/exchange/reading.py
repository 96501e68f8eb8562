import json
from pathlib import Path

from analysis.results_file import read_csv
from support.sweeps import sweepmap


def report(results, out, *arguments):
    sweepmap("report", results, "--out", out, *arguments)
    return Path(out)


def lines_of(path, **wanted):
    return [line for line in read_csv(path) if all(line[key] == str(value) for key, value in wanted.items())]


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
