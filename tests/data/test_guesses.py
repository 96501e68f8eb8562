"""A file that can be read in two ways is read rightly, or refused with the setting that decides."""

import csv
import gzip
import json
import subprocess

import pyarrow as pa
import pytest
from data.files import arrow, delimited, inspect
from support import sweeps


def labelled(*labels):
    return "text,label\n" + "".join(f"A {row},{label}\n" for row, label in enumerate(labels))


def labels_in(result):
    return [row[2] for row in result[0]]


@pytest.mark.parametrize(
    "labels",
    [[-1, 0, 1] * 40, [-1] + [1] * 99, [-2, -1] + [0, 1] * 60, [-1.0] * 5 + [0, 1] * 45, [-1] * 2 + [0, 1] * 49],
    ids=["thirds", "two", "with -2", "5%", "2%"],
)
def test_minus_one_that_may_be_a_class_is_refused_until_labels_says(read, labels):
    names = [str(int(label)) for label in labels]
    rows, error = read(labelled(*labels))
    assert not rows and "the label -1" in error and 'labels: {-1: "-"}' in error
    assert labels_in(read(labelled(*labels), labels=sorted(set(names)))) == names
    assert labels_in(read(labelled(*labels), labels={"-1": "-"})) == [None if x == "-1" else x for x in names]


def test_naming_the_other_labels_does_not_settle_minus_one(read):
    assert "the label -1" in read(labelled(-1, 0, 1), labels={0: "neutral", 1: "good"})[1]
    assert "the label -1" in read(labelled(-1, *[0, 1] * 50), labels={0: "neutral", 1: "good"})[1]


def test_a_rare_minus_one_is_no_label_in_a_file_that_is_surely_nli(read):
    pairs = "".join(f"A {row},B,{label}\n" for row, label in enumerate([-1, *[0, 1, 2] * 30]))
    assert labels_in(read("premise,hypothesis,label\n" + pairs))[:2] == [None, "0"]
    assert "the label -1" in read("sentence1,sentence2,label\n" + pairs)[1]
    names = {0: "entailment", 1: "neutral", 2: "contradiction"}
    assert labels_in(read("sentence1,sentence2,label\n" + pairs, labels=names))[:2] == [None, "entailment"]


@pytest.mark.parametrize(
    "labels",
    [["bug#ui", "ui#bug"], ["docs", "bug", "bug|ui"], ["1", "2", '"3,4"'], ["1", "3 4"], ["a", "\"['b', 'c']\""]],
    ids=str,
)
def test_several_labels_in_a_cell_are_refused_until_labels_lists_them(read, labels):
    assert "looks like several labels in one cell" in read(labelled(*labels))[1]
    names = [label.strip('"') for label in labels]
    assert labels_in(read(labelled(*labels), labels=names)) == names


def test_a_class_may_have_such_a_sign_in_its_name(read):
    names = ["C", "C#", "FOOD#PRICES", "FOOD#QUALITY", "DRINKS#PRICES"]
    assert labels_in(read(labelled(*names))) == names


@pytest.mark.parametrize(
    ("classes", "last"),
    [([0, 1], "Total,72\n"), (["good", "bad"], "Summe,144\n"), ([0, 1], "Total,72\nCount,144\n"), ([0, 1], ",72\n")],
)
def test_a_total_is_refused_by_its_line(read, classes, last):
    assert "data.txt:146: only this row has the label" in read(labelled(*classes * 72) + last)[1]


def test_a_rare_class_in_the_last_row_is_no_total(read):
    assert labels_in(read(labelled(*[0, 1, 2] * 9, 3)))[-1] == "3"


def test_prodigys_answers_are_refused_until_where_says_which_count(read):
    answers = ["accept", "reject", "ignore"] * 2
    text = "".join(
        json.dumps({"text": f"A {i}", "label": "ab"[i % 2], "answer": a}) + "\n" for i, a in enumerate(answers)
    )
    rows, error = read(text)
    assert not rows and "data.txt:2: answer is 'reject'" in error and "where: {answer: accept}" in error
    assert read(text, where={"answer": "accept"})[0] == [["A 0", None, "a"], ["A 3", None, "b"]]
    assert labels_in(read(text, label="answer")) == answers


@pytest.mark.parametrize("labels", [[-1] * 5, [-1, "yes", "no"]], ids=["all", "words"])
def test_minus_one_is_no_label_where_that_is_sure(read, labels):
    assert labels_in(read(labelled(*labels))) == [None if label == -1 else str(label) for label in labels]


def test_minus_one_is_no_label_in_a_named_set(tmp_path):
    (tmp_path / "RTE").mkdir()
    (tmp_path / "RTE/dev.tsv").write_text("sentence1\tsentence2\tlabel\nA\tB\t-1\nC\tD\t0\n")
    assert [row["label"] for row in sweeps.rows_of("rte_dev", "--data", tmp_path)] == [None, "entailment"]


@pytest.mark.parametrize(
    "labels", [[1, "NA", 0], [1, "unsure", 0], ["yes", "n/a", "no"], [1, -99, 0], [1, 9, 0]], ids=str
)
def test_a_word_that_may_mean_no_label_is_refused_until_labels_says(read, labels):
    rows, error = read(labelled(*labels))
    assert not rows and f"data.txt:3: '{labels[1]}' may be a class" in error
    assert labels_in(read(labelled(*labels), labels={labels[1]: "-"}))[1] is None
    assert labels_in(read(labelled(*labels), labels=labels)) == list(map(str, labels))


def test_texts_that_many_records_lack_are_refused_until_the_job_says(read):
    records = [{"premise": "A", "label": "neutral"} | ({"hypothesis": "B"} if row % 2 else {}) for row in range(10)]
    text = "\n".join(map(json.dumps, records))
    rows, error = read(text)
    assert not rows and "as in 5 of 10 rows" in error and "missing_text: empty or skip" in error
    assert [row[1] for row in read(text, missing_text="empty")[0]] == ["", "B"] * 5
    assert [row[1] for row in read(text, missing_text="skip")[0]] == ["B"] * 5


def test_python_bytes_are_decoded(read):
    texts = ["Is it hot ?", "café \\ \t", "it's", "'both' \"kinds\""]
    text = delimited([["text", "label"], *([text.encode(), 1] for text in texts)])
    assert [row[0] for row in read(text)[0]] == texts
    assert [row[0] for row in read(text, python_bytes="keep")[0]] == [str(text.encode()) for text in texts]
    text += "plain,1\n" * 5
    assert "set python_bytes: decode or keep" in read(text)[1]
    assert [row[0] for row in read(text, python_bytes="decode")[0]] == texts + ["plain"] * 5
    assert "not UTF-8" in read("text,label\nb'\\xff',1\n")[1]


def test_paws_written_as_bytes_is_paws(shared_data):
    as_bytes = sweeps.rows_of(shared_data / "formats/paws/paws_qqp.dev_and_test.bytes_repr.tsv")
    assert as_bytes == sweeps.rows_of(shared_data / "paws_qqp/dev_and_test.tsv")


def test_two_columns_of_labels_must_agree(read):
    header = "text,gold_label,label\n"
    assert read(header + "A,yes,Yes\nB,no,\n") == ([["A", None, "yes"], ["B", None, "no"]], "")
    assert labels_in(read(header + "A,yes,1\nB,no,0\nC,yes,1\n")) == ["yes", "no", "yes"]
    for rows in ["A,0,0\nB,1,0\n", "A,yes,1\nB,no,1\n", "A,yes,yes\nB,,no\n"]:
        assert "data.txt:3: columns 'gold_label' and 'label' disagree" in read(header + rows)[1]


def test_a_column_of_words_that_mostly_differ_is_refused_until_text_b_says(read):
    text = delimited([["text", "word", "label"], *(["A", chr(97 + row) * 3, 1] for row in range(20))])
    rows, error = read(text)
    assert not rows and "Set text_b: word, or text_b: none" in error


def test_qqps_header_saved_by_pandas_has_its_quotes_undone_and_glues_file_keeps_them(read, tmp_path):
    row = ['He said "no"', "B", "1"]
    text = delimited(
        [["id", "qid1", "qid2", "question1", "question2", "is_duplicate"], [0, 1, 2, *row]], delimiter="\t"
    )
    assert read(text) == ([row], "")
    (tmp_path / "QQP").mkdir()
    (tmp_path / "QQP/dev.tsv").write_text(text)
    assert sweeps.rows_of("qqp_dev", "--data", tmp_path)[0]["text_a"] == '"He said ""no"""'


def test_quotes_around_a_text_of_every_row_are_refused_until_quoting_says(read):
    text = "text\tlabel\n" + delimited([["A", 1], ["B", 0]], delimiter="\t", quoting=csv.QUOTE_NONNUMERIC)
    rows, error = read(text)
    assert not rows and "Set quoting: none or csv" in error
    assert read(text, quoting="csv") == ([["A", None, "1"], ["B", None, "0"]], "")


@pytest.mark.parametrize("key", ["_indices_data_files", "_indices_files"])
def test_a_saved_split_that_is_an_index_into_all_rows_is_refused(tmp_path, key):
    folder = tmp_path / "saved"
    folder.mkdir()
    (folder / "dataset.arrow").write_bytes(arrow(pa.table({"text": list("abcdefghij"), "label": [0, 1] * 5})))
    (folder / "indices.arrow").write_bytes(arrow(pa.table({"indices": [7, 2, 4]})))
    state = {"_data_files": [{"filename": "dataset.arrow"}]}
    (folder / "state.json").write_text(json.dumps(state | {key: [{"filename": "indices.arrow"}]}))
    rows, error = inspect(folder)
    assert not rows and "flatten_indices" in error
    (folder / "state.json").write_text(json.dumps(state | {key: None}))
    assert len(inspect(folder)[0]) == 10


def test_json_text_cut_inside_an_emoji_is_read(read):
    assert read(json.dumps({"text": "late \ud83d", "label": 1})) == ([["late \ufffd", None, "1"]], "")


@pytest.mark.parametrize(
    ("header", "row", "rows", "limit"),
    [("text\tlabel\n", "a\t1\n", 60_000_000, "50 million rows"), ("", '{"text": "a"}\n', 20_000_000, "(ulimit -v)")],
    ids=["rows", "memory"],
)
def test_a_file_too_large_is_refused_with_its_name_and_the_limit(tmp_path, header, row, rows, limit):
    (tmp_path / "huge.gz").write_bytes(
        gzip.compress(header.encode()) + gzip.compress(row.encode() * 10**6) * (rows // 10**6)
    )
    command = ["sh", "-c", "ulimit -v 2000000 && exec sweepmap inspect huge.gz"]
    done = subprocess.run(command, cwd=tmp_path, env=sweeps.environment(), capture_output=True, text=True)
    assert done.returncode == 2 and "huge.gz" in done.stderr and limit in done.stderr
