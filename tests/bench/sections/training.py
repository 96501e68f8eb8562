"""Training steps, beside Trainer and beside the limit that the processor's matrix products set."""

from collections.abc import Iterator
from statistics import median

import mnli
from harness import Comparison, Options, google_benchmark, note, python_script

STEPS = {"MiniLM": 12, "BERT-base": 3}
ROUNDS = 3  # The sides take turns, because a shared machine's speed drifts by a tenth from minute to minute.
GIGABYTE = 1e9


def middle(rounds: list[dict[str, float]], key: str) -> float:
    return median(figures[key] for figures in rounds)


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

        arguments = (threads, shape.write_config(options.scratch), 0)
        trainer, ours, products = [], [], []
        for _ in range(ROUNDS):
            trainer.append(python_script("hugging_face.py", "train", shuffled, *arguments, threads=threads))
            trained, *multiplied = google_benchmark(
                "engine_benchmark", shuffled, *arguments, threads=threads, only="train|sgemm"
            )
            ours.append(trained)
            products.append(max(trainer[-1]["sgemm_flops"], *(result["items_per_second"] for result in multiplied)))
            rates = f"{trained['items_per_second']:.2f} and {trainer[-1]['items_per_second']:.2f} examples/s"
            note(f"training {name}: {rates}, {products[-1] / 1e9:.0f} GFLOP/s")
        best = python_script("hugging_face.py", "train", grouped, *arguments, threads=threads)
        flops = median(products)

        speed = (f"Training {name}", "examples/s", middle(ours, "items_per_second"))
        limit = flops / needed_operations(shape, tokens)
        yield Comparison(*speed, middle(trainer, "items_per_second"), "Trainer", at_least=3.3)
        yield Comparison(*speed, best["items_per_second"], "Trainer, grouped by length")
        yield Comparison(*speed, limit, f"the limit at {flops / 1e9:.0f} GFLOP/s", at_least=0.8)
        memory = (middle(ours, "peak_bytes") / GIGABYTE, middle(trainer, "peak_bytes") / GIGABYTE)
        yield Comparison(f"Peak memory, {name}", "GB", *memory, "Trainer", at_most=1)
