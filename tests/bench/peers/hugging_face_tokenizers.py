"""tokenizer_benchmark's work, with the same arguments, done with `tokenizers`. Prints JSON."""

import json
import sys
import time
from pathlib import Path

from tokenizers import Tokenizer


def main(folder: Path, path: Path) -> None:
    pairs = [tuple(line.split("\t")) for line in path.read_bytes().decode().split("\n")]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_truncation(128)
    start = time.perf_counter()
    encodings = tokenizer.encode_batch_fast(pairs)
    seconds = time.perf_counter() - start
    print(json.dumps({"items_per_second": len(pairs) / seconds, "tokens": sum(map(len, encodings))}))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
