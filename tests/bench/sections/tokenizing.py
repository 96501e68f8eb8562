"""Texts to token ids, on one thread."""

from collections.abc import Iterator

import mnli
from harness import CannotRun, Comparison, Options, google_benchmark, python_script

MODELS = {"WordPiece": "google-bert/bert-base-uncased", "byte-level BPE": "FacebookAI/roberta-base"}
PASSES = 3


def run(options: Options) -> Iterator[Comparison]:
    path = options.scratch / "pairs.tsv"
    path.write_bytes("\n".join(f"{a}\t{b}" for a, b, _ in mnli.read_pairs(options)).encode())
    for name, model in MODELS.items():
        folder = mnli.tokenizer_folder(model)
        ours = [google_benchmark("tokenizer_benchmark", folder, path, threads=1)[0] for _ in range(PASSES)]
        theirs = [python_script("hugging_face_tokenizers.py", folder, path, threads=1) for _ in range(PASSES)]
        if ours[0]["tokens"] != theirs[0]["tokens"]:
            raise CannotRun(f"{name} gave {ours[0]['tokens']:.0f} tokens, but `tokenizers` {theirs[0]['tokens']}")
        our_best, their_best = (max(result["items_per_second"] for result in side) for side in (ours, theirs))
        yield Comparison(f"Tokenising, {name}", "pairs/s", our_best, their_best, "tokenizers", at_least=1)
