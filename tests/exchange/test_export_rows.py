"""`export rows`, read by pyarrow and by csv, and `export region` by share."""

import numpy as np
import pyarrow.parquet
import pytest
from scipy import special
from support.results_file import NLI, TWO, Results, read_csv
from support.sweeps import rows_of, sweepmap

TEXT = 'She said, "né"\nand\tleft'


@pytest.fixture
def stored(tmp_path, rng):
    results = Results(tmp_path)
    gold = {"dev": np.array([0, 1, 2, -1]), "hans": rng.integers(0, 2, 70_000)}
    results.dataset("dev", gold["dev"], NLI, texts=[(TEXT, "")] * 4)
    results.dataset("hans", gold["hans"], TWO, heuristic=["a", "b"] * 35_000)
    best = rng.normal(size=(70_000, 3)).astype("f4")
    outputs = {"dev": [np.eye(3)[[0, 1, 2, 0]], np.eye(3)[[1, 1, 1, 1]]], "hans": [best, -best]}
    results.run(outputs, NLI, axes={"label": "x", "lr": 1e-5, "seed": 1}, dev="dev")
    results.run(outputs, NLI, axes={"label": "x", "lr": 1e-5, "seed": 2}, dev="dev", status="running")
    return results, gold["hans"], best


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_a_parquet_table_has_a_typed_line_for_each_row_at_the_chosen_epoch(stored, tmp_path):
    results, gold, logits = stored
    assert "Left out, unfinished" in sweepmap("export", "rows", results.path, "--out", tmp_path / "it's.parquet").stderr
    table = pyarrow.parquet.ParquetFile(tmp_path / "it's.parquet").read()
    p = special.softmax([1.0, 0, 0])
    assert table.slice(3, 1).to_pylist() == [
        {"axis_label": "x", "lr": 1e-5, "seed": 1, "run": "run0", "epoch": 1, "dataset": "dev", "row": 3, "id": "id3"}
        | {"text_a": TEXT, "text_b": "", "label": None, "prediction": "entailment", "correct": None, "heuristic": None}
        | {f"p_{name}": pytest.approx(own) for name, own in zip(NLI, p, strict=True)}
    ]
    hans = table.slice(4).to_pydict()
    assert hans["correct"] == (logits.argmax(1).clip(max=1) == gold).tolist()
    assert hans["heuristic"] == ["a", "b"] * 35_000
    np.testing.assert_allclose(
        np.transpose([hans[f"p_{name}"] for name in NLI]), special.softmax(logits.astype(float), 1)
    )


def test_a_csv_table_has_the_same(stored, tmp_path):
    out = tmp_path / "rows.csv"
    sweepmap("export", "rows", stored[0].path, "--out", out, "--dataset", "dev", "--epoch", 2)
    found = [(line["seed"], line["text_a"], line["correct"]) for line in read_csv(out)]
    assert found == [(seed, TEXT, correct) for seed in "12" for correct in ["0", "1", "0", ""]]
    assert "exists already" in sweepmap("export", "rows", stored[0].path, "--out", out, status=2).stderr
    assert (
        ".parquet or .csv" in sweepmap("export", "rows", stored[0].path, "--out", tmp_path / "a.tsv", status=2).stderr
    )


@pytest.mark.parametrize("region", ["easy", "ambiguous", "hard"])
def test_a_region_by_share_keeps_every_column(tmp_path, rng, region):
    results, gold = Results(tmp_path), np.arange(100) % 3
    columns = {"genre": ["news", "fiction"] * 50, "weight": np.arange(100) / 4, "gold_label": ["other"] * 100}
    results.dataset("train", gold, NLI, texts=[(f"a {row}", "b") for row in range(100)], **columns)
    logits = rng.normal(size=(3, 100, 3)).astype("f4")
    results.run({"train": logits}, NLI, train="train")
    sweepmap("export", "region", results.path, "--region", region, "--fraction", "33%", "--out", tmp_path / "rows.tsv")
    p = special.softmax(logits.astype(float), 2)[:, np.arange(100), gold]
    expected = sorted(np.argsort({"easy": -p.mean(0), "hard": p.mean(0), "ambiguous": -p.std(0)}[region])[:33])
    lines = [line.split("\t") for line in (tmp_path / "rows.tsv").read_text().splitlines()]
    assert lines[0] == ["id", "sentence1", "sentence2", "label", "genre", "other_gold_label", "weight"]
    assert [(line[1], line[4], float(line[6])) for line in lines[1:]] == [
        (f"a {row}", columns["genre"][row], row / 4) for row in expected
    ]
    assert [row["label"] for row in rows_of(tmp_path / "rows.tsv")] == [NLI[gold[row]] for row in expected]
