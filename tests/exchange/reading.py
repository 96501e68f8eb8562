import json
from pathlib import Path

from support.sweeps import sweepmap


def report(results, out, *arguments):
    sweepmap("report", results, "--out", out, *arguments)
    return Path(out)


def read_jsonl(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]
