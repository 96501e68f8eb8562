"""Every file of pairs in the shared data, given by its path alone, against the counts in that folder's README."""

import json
import re
import subprocess
from collections import Counter

HAS_NO_HEADER = "mnli/train_contradicting_examples.tsv"  # Read by its name in test_named_datasets.py.
HAS_NO_TEXT = "formats/paws/paws_qqp.index.head.tsv"


def inspect(path):
    result = subprocess.run(["sweepmap", "inspect", path, "--rows"], capture_output=True, text=True)
    return [json.loads(line) for line in result.stdout.split("\n")[:-1]], result.stderr


def listed_files(folder):
    for line in (folder / "README.md").read_text().splitlines():
        cells = [cell.strip(" `") for cell in line.split("|")]
        if line.startswith("| `") and not cells[1].startswith("oracles/"):
            rows, _, labels = re.sub(r"(?<=\d),(?=\d)", "", cells[3]).partition("; ")
            pairs = [label.lower().split() for label in labels.split(", ") if label]
            yield cells[1], int(rows.split()[0]), {None if name == "-" else name: int(n) for name, n in pairs}


def test_rows_and_label_counts(shared_data):
    files = list(listed_files(shared_data))
    present = {str(path.relative_to(shared_data)) for path in shared_data.glob("*/**/*") if path.is_file()}
    assert {name for name, _, _ in files} == {name for name in present if not name.startswith("oracles/")}
    for name, count, labels in files:
        if name in (HAS_NO_HEADER, HAS_NO_TEXT):
            continue
        rows, warnings = inspect(shared_data / name)
        assert len(rows) == count, name
        assert not labels or Counter(row["label"] for row in rows) == labels, name
        assert all(re.search("no column of labels|no row has a label|Python bytes", w) for w in warnings.splitlines())


def test_the_paws_index_is_refused(shared_data):
    rows, error = inspect(shared_data / HAS_NO_TEXT)
    assert not rows
    assert "holds word positions, not text" in error


def test_rte_has_the_same_labels_in_three_formats(shared_data):
    files = ("rte/dev.tsv", "formats/superglue/RTE/val.jsonl", "formats/hf_arrow/rte.validation.arrow")
    glue, superglue, arrow = (inspect(shared_data / name)[0] for name in files)
    assert arrow == glue
    assert [row["label"] for row in superglue] == [row["label"] for row in glue]
