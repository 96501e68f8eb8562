"""Every file of pairs in the shared data, given by its path alone, against the counts in that folder's README."""

import re
from collections import Counter

from support.sweeps import inspect, rows_of

HAS_NO_HEADER = "mnli/train_contradicting_examples.tsv"  # Read by its name in test_named_datasets.py.
HAS_NO_TEXT = "formats/paws/paws_qqp.index.head.tsv"


def listed_files(folder):
    for line in (folder / "README.md").read_text().splitlines():
        cells = [cell.strip(" `") for cell in line.split("|")]
        if line.startswith("| `") and not cells[1].startswith("oracles/"):
            rows, _, labels = re.sub(r"(?<=\d),(?=\d)", "", cells[3]).partition("; ")
            pairs = [label.lower().split() for label in labels.split(", ") if label]
            yield cells[1], int(rows.split()[0]), {None if name == "-" else name: int(n) for name, n in pairs}


def test_rows_and_label_counts(shared_data):
    files = list(listed_files(shared_data))
    assert len(files) > 40
    for name, count, labels in files:
        if name in (HAS_NO_HEADER, HAS_NO_TEXT):
            continue
        rows, done = inspect(shared_data / name)
        assert len(rows) == count, name
        assert not labels or Counter(row["label"] for row in rows) == labels, name
        for warning in done.stderr.splitlines():
            assert re.search("no column of labels|no row has a label|Python bytes", warning)


def test_the_paws_index_is_refused(shared_data):
    rows, done = inspect(shared_data / HAS_NO_TEXT, status=2)
    assert not rows
    assert "holds word positions, not text" in done.stderr


def test_rte_has_the_same_labels_in_three_formats(shared_data):
    files = ("rte/dev.tsv", "formats/superglue/RTE/val.jsonl", "formats/hf_arrow/rte.validation.arrow")
    glue, superglue, arrow = (rows_of(shared_data / name) for name in files)
    assert arrow == glue
    assert [row["label"] for row in superglue] == [row["label"] for row in glue]
