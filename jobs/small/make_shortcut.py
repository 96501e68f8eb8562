"""Writes the two files of shortcut.yaml to DATA/shortcut/, from MNLI under DATA.

Each hypothesis gets a colour in front. It is the colour of the row's label in 80% of the training rows and in half of
the test rows, and otherwise that of another label. The column `shortcut` says which.
"""

import argparse
import hashlib
import json
import subprocess
from pathlib import Path

COLOURS = {"entailment": "Green", "neutral": "Blue", "contradiction": "Red"}
MOST_WORDS = 20

Row = dict[str, str]


def read(dataset: str, count: int, data: Path) -> list[Row]:
    """Short labelled rows, which train fast. They are chosen and ordered by their texts alone."""
    shown = subprocess.run(["sweepmap", "inspect", dataset, "--rows", "--data", data], stdout=subprocess.PIPE)
    if shown.returncode != 0:
        raise SystemExit(shown.returncode)
    rows = [row for row in map(json.loads, shown.stdout.splitlines()) if row["label"] is not None]
    rows = [row for row in rows if len(f"{row['text_a']} {row['text_b']}".split()) <= MOST_WORDS]
    if len(rows) < count:
        raise SystemExit(f"{count:,} short rows are needed, but {dataset} has only {len(rows):,}; give the whole file.")
    return sorted(rows, key=lambda row: hashlib.sha256(f"{row['text_a']}\t{row['text_b']}".encode()).digest())[:count]


def planted(rows: list[Row], misleads_every: int) -> list[Row]:
    changed = []
    for number, row in enumerate(rows):
        turn, place = divmod(number, misleads_every)
        others = [label for label in COLOURS if label != row["label"]]
        suggested = others[turn % 2] if place == 0 else row["label"]
        changed.append(
            {
                "premise": row["text_a"],
                "hypothesis": f"{COLOURS[suggested]}: {row['text_b']}",
                "label": row["label"],
                "shortcut": "misleads" if place == 0 else "helps",
            }
        )
    return changed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--mnli", default="mnli_train", help="the set to draw from (default: %(default)s)")
    options = parser.parse_args()
    data: Path = options.data
    files = {
        "train": planted(read(options.mnli, 3000, data), misleads_every=5),
        "test": planted(read("mnli_dev_matched", 1200, data), misleads_every=2),
    }
    (data / "shortcut").mkdir(exist_ok=True)
    for name, rows in files.items():
        path = data / "shortcut" / f"{name}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        print(f"{path}: {len(rows):,} rows")


if __name__ == "__main__":
    main()
