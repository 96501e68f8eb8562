"""Logits for rows sorted by length, where PyTorch has next to no padding."""

from collections.abc import Iterator

import mnli
from harness import Comparison, Options, google_benchmark, python_script

BATCHES = {"MiniLM": 24, "BERT-base": 6}


def run(options: Options) -> Iterator[Comparison]:
    batches = mnli.in_batches(mnli.by_length(mnli.shuffled_rows(options)))
    path = options.scratch / "sorted.txt"
    for name, shape in mnli.SHAPES.items():
        mnli.write_batches(path, batches, BATCHES[name])
        arguments = (path, options.threads, shape.write_config(options.scratch), 0)
        theirs = python_script("hugging_face.py", "evaluate", *arguments, threads=options.threads)
        (ours,) = google_benchmark("engine_benchmark", *arguments, threads=options.threads, only="evaluate")
        rates = (ours["items_per_second"], theirs["items_per_second"])
        yield Comparison(f"Evaluating {name}", "examples/s", *rates, "PyTorch, sorted by length", at_least=1)
