"""Files written by Python's csv and json and by pyarrow give back the rows that went in."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.files import arrow, delimited, inspect

HEADER = ["premise", "hypothesis", "label"]
NAMES = ["neutral", "entailment"]
ROWS = [
    ['"Stop", he said; go', "café\tau lait", "entailment"],
    ["two\nlines", "", "neutral"],
    ["null", "n/a", "neutral"],
]
PLAIN = [["Un café", "Tea", "entailment"], ["C d", "E", "neutral"]]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
JSONL = "".join(json.dumps(row) + "\n" for row in OBJECTS)


CSV = delimited([HEADER, *ROWS])


def table(rows=ROWS):
    features = {"label": {"names": NAMES, "_type": "ClassLabel"}}
    columns = {
        "premise": [row[0] for row in rows],
        "hypothesis": pa.array([row[1] for row in rows], pa.large_string()),
        "label": [NAMES.index(row[2]) if row[2] in NAMES else row[2] for row in rows],
        "votes": [[1, 2] for _ in rows],
    }
    return pa.table(columns, metadata={"huggingface": json.dumps({"info": {"features": features}})})


def parquet(data):
    sink = io.BytesIO()
    pq.write_table(data, sink, row_group_size=2)
    return sink.getvalue()


SAME = {
    "csv": CSV,
    "semicolons": delimited([HEADER, *ROWS], delimiter=";"),
    "quoted tsv": delimited([HEADER, *ROWS], delimiter="\t"),
    "all quoted": delimited([HEADER, *ROWS], delimiter="\t", quoting=csv.QUOTE_ALL),
    "cr": CSV.replace("\r\n", "\r"),
    "utf-8 mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 big-endian, gzipped": gzip.compress(("\ufeff" + CSV).encode("utf-16-be")),
    "blank rows": delimited([[], HEADER, ["", "", ""], *ROWS, []]),
    "pandas index": delimited([["", *HEADER]] + [[i, *row] for i, row in enumerate(ROWS)]),
    "spare delimiters": delimited([HEADER] + [[*row, ""] for row in ROWS]),
    "other spellings": delimited(
        [["Sentence 1", "Sentence 2", "Gold Label"]] + [[a, b, c.upper()] for a, b, c in ROWS]
    ),
    "jsonl": JSONL,
    "json array": json.dumps(OBJECTS, indent=2),
    "parquet": parquet(table()),
    "gzipped parquet": gzip.compress(parquet(table())),
    "arrow stream": arrow(table()),
    "arrow file": arrow(table(), pa.ipc.new_file),
    "categories": parquet(
        pa.Table.from_pylist(OBJECTS).set_column(2, "label", pa.DictionaryArray.from_arrays([1, 0, 0], NAMES))
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_rows(read, form):
    assert read(SAME[form]) == (ROWS, "")


@pytest.mark.parametrize("delimiter", ",\t")
def test_random_texts_survive_quoting_and_utf16_across_blocks(read, delimiter):
    draw = random.Random(1)
    rows = [
        ["a" + "".join(draw.choices('"\n\t,; é😀', k=draw.randrange(60))) for _ in "ab"] + NAMES[:1]
        for _ in range(3000)
    ]
    assert read(delimited([HEADER, *rows], delimiter=delimiter).encode("utf-16")) == (rows, "")


def test_a_title_is_left_out_with_a_warning(read):
    rows, warning = read("My pairs,,\n\n" + CSV)
    assert rows == ROWS
    assert "data.txt:3: took line 3 as the header, and left out 1 line" in warning


def test_quotes_that_may_be_text_stay_until_a_setting_settles_them(read):
    text = 'premise\thypothesis\tlabel\n"Go\tB\tneutral\nnow"\t"C"\tneutral\n'
    rows, warning = read(text)
    assert rows == [['"Go', "B", "neutral"], ['now"', '"C"', "neutral"]]
    assert "Set quoting: none or csv" in warning
    assert read(text, quoting="none") == (rows, "")
    assert read(text, quoting="csv") == ([["Go\tB\tneutral\nnow", "C", "neutral"]], "")


def test_settings_name_what_is_not_guessed(read):
    text = delimited([HEADER, *PLAIN], delimiter="~").encode("cp1252")
    assert "set encoding" in read(text)[1]
    assert "set delimiter" in read(text, encoding="windows-1252")[1]
    assert "unknown encoding" in read(text, encoding="klingon")[1]
    assert read(text, encoding="windows-1252", delimiter="~") == (PLAIN, "")
    assert read(delimited(PLAIN), header=HEADER) == (PLAIN, "")


def test_single_sentences_need_no_setting_unless_another_column_holds_text(read):
    assert read("sentence\tlabel\nA, b\t1.0\n") == ([["A, b", None, "1"]], "")
    assert read("question\tsentence\tlabel\nWhy?\tSo.\t1\n") == ([["Why?", "So.", "1"]], "")
    assert "Set text_b: reply, or text_b: none" in read("text,reply,label\nA,I think so,1\n")[1]


def test_missing_values_are_counted(read):
    rows, warnings = read('{"premise": "A", "hypothesis": null}\n' + JSONL)
    assert rows == [["A", "", None], *ROWS]
    assert "data.txt:1: a text is null or missing" in warnings
    assert "data.txt:1: the label is null or missing" in warnings
    assert "'NA' may be a class" in read("text,label\nA,1\nB,NA\n")[1]
    assert read(parquet(table([*ROWS, ["A", "B", -1]]))) == ([*ROWS, ["A", "B", None]], "")


@pytest.mark.parametrize(
    "header, other",
    [("sentence,paraphrase", "paraphrase"), ("text,summary", "summary")],
)
@pytest.mark.parametrize("words", ["abcd", ["天气很好", "今天下雨", "他有3本书", "她在家"]])
def test_a_left_over_column_of_words_may_be_the_second_text(read, header, other, words):
    text = "{},label\n{},{},1\n{},{},0\n".format(header, *words)
    assert f"Set text_b: {other}, or text_b: none" in read(text)[1]
    assert "text_b" not in read(text, text_b="none")[1]
    assert read(text, text_b=other)[1] == ""


def test_categories_numbers_and_codes_are_no_second_text(read):
    rows = [["A", ["news", "fiction"][i % 2], i / 7, f"doc{i}", 1] for i in range(40)]
    assert read(delimited([["text", "genre", "score", "file", "label"], *rows]))[1] == ""


@pytest.mark.parametrize(
    "header, setting, taken, rival",
    [
        ("premise,hypothesis,label,gold_label", "label", "gold_label", "label"),
        ("premise,hypothesis,quality,class", "label", "quality", "class"),
        ("premise,sentence1,hypothesis,label", "text_a", "sentence1", "premise"),
        ("premise,hypothesis,sentence2,label", "text_b", "sentence2", "hypothesis"),
        ("question,sentence,passage,label", "text_b", "sentence", "passage"),
    ],
)
def test_a_choice_between_columns_is_refused_until_a_setting_makes_it(read, header, setting, taken, rival):
    text = f"{header}\n{header.replace(',', '.,')}.\n"
    role = ["text_a", "text_b", "label"].index(setting)
    rows, error = read(text)
    assert not rows and f"Set {setting}: {taken}, or {setting}: {rival}" in error
    for column in [taken, rival]:
        assert (
            read(text, **{setting: column} | ({"text_a": "question"} if "question" in header else {}))[0][0][role]
            == f"{column}."
        )


def test_a_setting_does_not_share_its_column_with_a_default(read):
    assert "also the default for text_b. Set text_b too" in read(CSV, text_a="hypothesis")[1]
    assert "also the default for text_a" in read(CSV, text_b="premise")[1]
    assert "also the default for label" in read(CSV, text_b="label")[1]
    assert read(CSV, text_a="hypothesis", text_b="premise") == ([[b, a, label] for a, b, label in ROWS], "")


def test_anli_needs_no_setting(read):
    assert read('{"uid": "u", "context": "A", "hypothesis": "B", "label": "e"}') == ([["A", "B", "e"]], "")


def test_quoting_is_not_guessed_where_it_would_join_whole_rows(read):
    text = 'label\tpremise\thypothesis\n1\tA\t"Stop\n0\tB\tHe left."\n0\tC\t"""No"""\n'
    rows, error = read(text)
    assert not rows and "Set quoting: none or csv" in error
    assert read(text, quoting="none")[0] == [["A", '"Stop', "1"], ["B", 'He left."', "0"], ["C", '"""No"""', "0"]]


def test_what_is_a_class_and_what_is_no_label(read):
    def labels(contents, **keys):
        rows, warning = read(contents, **keys)
        assert warning == ""
        return [row[2] for row in rows]

    assert labels("text,label\nA,1\nB,-100\n") == ["1", None]
    assert labels("text,label\nA,1\nB,NA\n", labels={"NA": "-"}) == ["1", None]
    assert labels("text,label\nA,1\nB,NA\n", labels={"1": "yes", "NA": "-"}) == ["yes", None]
    assert labels("text,label\nA,0.5\nB,1\n", labels=[0.5, 1]) == ["0.5", "1"]
    assert "labels: {0: NAME, 1: NAME, ...}" in read("text,label\nA,0\n", labels=["no", "yes"])[1]
    features = {"info": {"features": {"label": {"names": ["-1", "0.5"], "_type": "ClassLabel"}}}}
    stored = pa.table({"text": list("ABCD"), "label": [0, 1, -1, -100]}, metadata={"huggingface": json.dumps(features)})
    assert labels(parquet(stored)) == ["-1", "0.5", None, None]


def test_nan_from_python_is_a_missing_value(read):
    text = 'a "NaN" \\'
    first = {"text": text, "label": 0, "score": float("nan"), "range": [float("-inf"), float("inf")]}
    assert read(json.dumps(first)) == ([[text, None, "0"]], "")
    rows, warning = read(json.dumps(first) + "\n" + json.dumps({"text": "NaN", "label": float("nan")}))
    assert rows[1] == ["NaN", None, None]
    assert "data.txt:2: the label is null or missing" in warning


REFUSED = {
    "data.txt:6: a quote is never closed": CSV + '"A,B,neutral\n',
    "data.txt:6: text follows a closing quote": CSV + '"A" b,B,neutral\n',
    "data.txt:6: 4 fields, but the header has 3": CSV + "A,b,neutral,\n",
    "data.txt:3: no spare delimiter": "premise,hypothesis,label\nA, b,C,\nD,E,1\n",
    "only rows without text have the label '2'": "id,text,label\n0,A,1\n1,B,1\nTotal,,2\n",
    "cannot tell which of the columns a, b, c": "a,b,c\ntext,label,x\nA,B,C\n",
    "not UTF-16LE text, or cut short": CSV.encode("utf-16")[:-1],
    "longer than 16 MB": gzip.compress(b"x" * (17 << 20), 1),
    "a workbook": b"PK\x03\x04",
    "data.txt:3: not valid JSON": JSONL[:-5],
    "incomplete JSON": json.dumps(OBJECTS)[:-1],
    "data.txt:4: a key is repeated": JSONL + '{"label": 0, "label": 1}',
    "data.txt:4: not valid JSON": JSONL + '{"label": nothing}',
    "label '3.2' looks like a score": "text,label\nA,1.0\nB,3.2\n",
    "as from R's write.table": '"text"\t"label"\n"1"\t"A"\t"neutral"\n',
    "set quoting: csv. Otherwise": 'question1\tquestion2\tis_duplicate\nA 5" nail\t"B\nC"\t1\n',
    'whole table, but each row must be an object. From pandas, save with to_json(orient="records"': json.dumps(
        {"text": {"0": "A"}, "label": {"0": 1}}
    ),
    '4096 keys. Each row must be one JSON object. From pandas, save with to_json(orient="records"': json.dumps(
        {"text": dict.fromkeys(range(5000), "A")}
    ),
    "compressed with bzip2": bz2.compress(CSV.encode()),
    "compressed with xz": lzma.compress(CSV.encode()),
    "compressed with zstd": pa.compress(CSV.encode(), "zstd", asbytes=True),
    "a web page, not the data": "<!DOCTYPE html>\n<p>Sign in</p>",
    "nested more than 64 deep": '{"a":' + "[" * 100_000,
    "'text' holds lists": '{"text": ["A"], "label": 1}',
    "a string holds a NUL": '{"text": "\\u0000", "label": 1}',
    "cut short, damaged, or not Parquet": parquet(table())[:-20],
    "it has no end mark": arrow(table())[:-8],
    "more follows its end mark": arrow(table()) * 2,
    "row 0: class 2, but the file names only neutral, entailment": arrow(table([["A", "B", 2]])),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_file_is_refused_with_its_cause(read, message):
    rows, error = read(REFUSED[message])
    assert not rows
    assert message in error


def test_shards_are_read_in_order_and_must_be_whole_and_of_one_split(tmp_path):
    folder = tmp_path / "set"
    folder.mkdir()
    first, second = (folder / f"train-0000{i}-of-00002.parquet" for i in (0, 1))
    first.write_bytes(parquet(table(ROWS[:1])))
    assert "1 shard, but their names speak of 2" in inspect(folder)[1]
    assert "only one of 2 shards" in inspect(first)[1]
    second.write_bytes(parquet(table(ROWS[1:])))
    assert inspect(folder) == (ROWS, "")
    (folder / "test-00000-of-00001.parquet").write_bytes(parquet(table()))
    assert "several sets (test, train)" in inspect(folder)[1]
    assert inspect(folder / "train-*.parquet") == (ROWS, "")
    second.write_bytes(parquet(table().drop_columns("votes")))
    assert "has other columns" in inspect(folder / "train-*.parquet")[1]


def test_a_saved_folder_is_the_files_that_its_state_lists(tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    for name, rows in {"b.arrow": ROWS[:1], "a.arrow": ROWS[1:], "cache-1.arrow": ROWS}.items():
        (folder / name).write_bytes(arrow(table(rows)))
    (folder / "state.json").write_text(json.dumps({"_data_files": [{"filename": "b.arrow"}, {"filename": "a.arrow"}]}))
    assert inspect(folder) == (ROWS, "")
