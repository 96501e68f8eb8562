"""`where`, `threshold` and fields inside JSON, against pandas."""

import json
import random

import pandas as pd
import pytest
from data.files import inspect
from support import sweeps

draw = random.Random(1)
FRAME = pd.DataFrame(
    {
        "text": [f"A {row}" for row in range(60)],
        "label": draw.choices("ab", k=60),
        "split": draw.choices(["train", "val", "none", ""], k=60),
        "year": draw.choices([2019.0, 2020.0, 2021.0], k=60),
        "checked": draw.choices([True, False], k=60),
        "score": draw.choices([0, 0.2, 0.5, 0.9], k=60),
    }
)
CSV = FRAME.to_csv(index=False)


def texts_in(result):
    return [row[0] for row in result[0]]


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ({"split": "train"}, "split == 'train'"),
        ({"split": ["train", "val"], "year": 2020}, "split in ['train', 'val'] and year == 2020"),
        ({"checked": True}, "checked"),
        ({"split": "none"}, "split == 'none'"),
        ({"split": None}, "split == ''"),
    ],
    ids=str,
)
def test_where_keeps_the_rows_that_pandas_does(read, where, query):
    assert read(CSV, where=where) == ([[row.text, None, row.label] for row in FRAME.query(query).itertuples()], "")


def test_rows_are_numbered_after_where_and_a_side_file_may_be_of_either(tmp_path):
    (tmp_path / "data.csv").write_text(CSV)
    kept = FRAME.query("split == 'val'")
    ids = []
    for weights in [FRAME, kept]:
        weights.score.to_csv(tmp_path / "w.txt", index=False, header=False)
        dataset = {"path": "data.csv", "where": {"split": "val"}, "side_files": {"w": "w.txt"}}
        job = sweeps.write_job(
            tmp_path, train="x", dev=None, objective={"weights": "w"}, sections={"datasets": {"x": dataset}}
        )
        ids.append(sweeps.plan(job)["grid"][0]["run"])
    assert ids[0] == ids[1]
    assert [row["id"] for row in sweeps.rows_of("x", "--job", job)] == [str(row) for row in range(len(kept))]


def test_mistakes_in_where_are_named(read):
    assert "where asks for split: 'dev', but no row" in read(CSV, where={"split": ["train", "dev"]})[1]
    assert "no column 'splt' for where" in read(CSV, where={"splt": "val"})[1]
    assert "'val' and 'Val', which differ only in case" in read(CSV + "B,a,Val,1,1,1\n", where={"split": "val"})[1]
    assert "there is no row" in read(CSV + "B,a,other,1,1,1\n", where={"split": "other", "year": 2020})[1]


def test_spacing_loses_no_row_and_other_rows_need_no_sound_label(read):
    more = "B,a, val\xa0,1,1,1\nC,?,train,1,1,1\n"
    assert texts_in(read(CSV + more, where={"split": "val"})) == [*FRAME.query("split == 'val'").text, "B"]


@pytest.mark.parametrize(
    ("labels", "names"), [(None, "01"), (["z", "a"], "za"), ({0: "z", 1: "a"}, "za")], ids=["none", "list", "map"]
)
def test_from_the_threshold_on_a_row_has_the_second_label(read, labels, names):
    rows, error = read(CSV + "B,a,val,1,1,\nC,a,val,1,1,NaN\n", label="score", threshold=0.5, labels=labels)
    assert [row[2] for row in rows] == [names[int(score >= 0.5)] for score in FRAME.score] + [None, None] and not error


def test_mistakes_with_threshold_are_named(read):
    keys = {"label": "score", "threshold": 0.5}
    assert "data.txt:62: score is '#DIV/0!'" in read(CSV + "B,a,val,1,1,#DIV/0!\n", **keys)[1]
    assert "labels must list two names" in read(CSV, **keys, labels=["a", "b", "c"])[1]
    assert "leaves one class without a row" in read(CSV, label="score", threshold=50)[1]
    assert "Cut it into two classes with threshold" in read(CSV, label="score")[1]
    assert "no column of scores" in read(CSV, label="none", threshold=0.5)[1]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_a_field_inside_an_object_is_a_column(tmp_path, kind):
    records = [
        {"data": {"body": row.text}, "meta": {"split": row.split, "by": {"tag": row.label}, "all": [1]}}
        for row in FRAME.itertuples()
    ] + [{"data": {"body": "B"}, "meta": None}]
    path = tmp_path / f"data.{kind}"
    if kind == "parquet":
        pd.DataFrame(records).to_parquet(path)
    else:
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    keys = {"text_a": "data.body", "text_b": None, "label": "meta.by.tag"}
    rows, _ = inspect(path, **keys, where={"meta.split": "val"})
    assert rows == [[row.text, None, row.label] for row in FRAME.query("split == 'val'").itertuples()]
    assert "as in meta.NAME" in inspect(path, **keys, where={"meta": "val"})[1]


def test_an_object_with_keys_without_end_is_no_obstacle(read):
    records = [{"text": "A", "label": "ab"[i % 2], "counts": {f"w{i}": 1}, "z": {"t": "a b c"}} for i in range(5000)]
    text = "".join(json.dumps(record) + "\n" for record in records)
    assert len(read(text)[0]) == 5000
    assert len(read(text, where={"counts.w4999": 1})[0]) == 1


def test_a_named_text_stands_alone_unless_another_column_may_be_its_partner(read):
    keys = {"text_a": "comment_text", "label": "score", "threshold": 0.5, "labels": ["fine", "toxic"]}
    rows, error = read(CSV.replace("text", "comment_text", 1), where={"split": "train"}, **keys)
    kept = FRAME.query("split == 'train'").itertuples()
    assert rows == [[row.text, None, "toxic" if row.score >= 0.5 else "fine"] for row in kept] and not error
    assert "Set text_b: reply, or text_b: none" in read("post,reply,label\nA,b c d,x\n", text_a="post")[1]
    record = json.dumps({"data": {"post": "A", "reply": "b c d"}, "label": "x"})
    assert "Set text_b: data.reply, or text_b: none" in read(record + "\n", text_a="data.post")[1]


def scored(scores):
    return "text,label\n" + "".join(f"A,{score}\n" for score in scores)


SHARES = [row / 200 for row in range(200)]


@pytest.mark.parametrize(
    ("scores", "odd", "threshold"),
    [(SHARES, 99.5, 0.5), (SHARES, -1, 0.5), ([1, 2, 3, 4, 5] * 9, 999, 3), ([1, 5] * 9, -9, 3), ([-60, 80], -100, 0)],
    ids=["total", "minus one", "nines", "negative nine", "on the scale"],
)
def test_a_score_that_may_be_none_is_refused_until_labels_says(read, scores, odd, threshold):
    text, names = scored([*scores, odd]), {0: "low", 1: "high"}
    rows, error = read(text, threshold=threshold, labels=["low", "high"])
    assert not rows and f"data.txt:{len(scores) + 2}: label is {odd}," in error
    side = names[odd >= threshold]
    assert f'labels: {{0: low, 1: high, {odd}: "-"}}, or write {odd}: {side} there' in error
    for said, label in [("-", None), (side, side)]:
        rows, error = read(text, threshold=threshold, labels=names | {odd: said})
        assert [row[2] for row in rows] == [names[score >= threshold] for score in scores] + [label] and not error


@pytest.mark.parametrize(
    ("scores", "threshold", "labels"),
    [([0.2, -100, 0.7], 0.5, ["0", None, "1"]), ([-1, -0.5, 1], 0.5, list("001")), ([-1, 0, 1], 0, list("011"))],
)
def test_scores_that_are_in_no_doubt(read, scores, threshold, labels):
    assert read(scored(scores), threshold=threshold) == ([["A", None, label] for label in labels], "")


def test_the_command_line_changes_one_column_of_where_or_of_the_side_files(tmp_path):
    (tmp_path / "data.csv").write_text(CSV)
    FRAME.score.to_csv(tmp_path / "w.txt", index=False, header=False)

    def run_id(*options, **keys):
        sections = {"datasets": {"x": {"path": "data.csv", **keys}}}
        job = sweeps.write_job(tmp_path, train="x", dev=None, objective={"weights": "w"}, sections=sections)
        return sweeps.plan(job, *options)["grid"][0]["run"]

    options = ["--set", "datasets.x.where.split=val", "--set", f"datasets.x.side_files.w={tmp_path}/w.txt"]
    written = run_id(where={"split": "val", "checked": True}, side_files={"w": "w.txt"})
    assert run_id(*options, where={"split": "train", "checked": True}) == written
