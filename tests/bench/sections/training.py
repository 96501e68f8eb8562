"""Training steps, beside Trainer and beside the limit that the processor's matrix products set."""

from collections.abc import Iterator

import mnli
from harness import Comparison, Options, google_benchmark, note, python_script

STEPS = {"MiniLM": 12, "BERT-base": 3}
GIGABYTE = 1e9


def needed_operations(shape: mnli.Shape, tokens: float) -> float:
    """Of one example's dense products, forward and backward. In the last layer most take only the first token."""
    keys_and_values = 2 * shape.hidden**2
    rest = 2 * shape.hidden**2 + 2 * shape.hidden * shape.intermediate
    return float(6 * (tokens * shape.layers * (keys_and_values + rest) - (tokens - 1) * rest))


def run(options: Options) -> Iterator[Comparison]:
    rows = mnli.shuffled_rows(options)
    threads = options.threads
    shuffled, grouped = options.scratch / "shuffled.txt", options.scratch / "grouped.txt"
    for name, shape in mnli.SHAPES.items():
        tokens, padded = mnli.mean_lengths(mnli.write_batches(shuffled, mnli.in_batches(rows), STEPS[name]))
        mnli.write_batches(grouped, mnli.in_batches(mnli.grouped_by_length(rows)), STEPS[name])
        note(f"training {name}: {STEPS[name]} steps, {tokens:.1f} tokens a row, {padded:.1f} when padded")

        arguments = (threads, *shape.arguments())
        trainer = python_script("hugging_face.py", "train", shuffled, *arguments, threads=threads)
        ours, *products = google_benchmark(
            "engine_benchmark", shuffled, *arguments, threads=threads, only="train|sgemm"
        )
        best = python_script("hugging_face.py", "train", grouped, *arguments, threads=threads)
        flops = max(trainer["sgemm_flops"], best["sgemm_flops"], *(product["items_per_second"] for product in products))

        speed = (f"Training {name}", "examples/s", ours["items_per_second"])
        limit = flops / needed_operations(shape, tokens)
        yield Comparison(*speed, trainer["items_per_second"], "Trainer", at_least=3.3)
        yield Comparison(*speed, best["items_per_second"], "Trainer, grouped by length")
        yield Comparison(*speed, limit, f"the limit at {flops / 1e9:.0f} GFLOP/s", at_least=0.8)
        memory = (ours["peak_bytes"] / GIGABYTE, trainer["peak_bytes"] / GIGABYTE)
        yield Comparison(f"Peak memory, {name}", "GB", *memory, "Trainer", at_most=1)
