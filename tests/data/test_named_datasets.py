"""configs/datasets against the real files."""

import csv
import gzip
import json
import shutil
from collections import Counter

import numpy as np
import pytest
from support import sweeps

NLI = ("contradiction", "entailment", "neutral")
HANS = {"entailment": 15000, "non-entailment": 15000}


def counts(names, *numbers):
    return dict(zip(names, numbers, strict=True))


def two(positive, negatives, positives):
    return {f"not_{positive}": negatives, positive: positives}


# The counts published beside the files.
LABELS = {
    "breaking_nli": counts(NLI, 7164, 982, 47),
    "hans_train": HANS,
    "hans_eval": HANS,
    "mnli_dev_matched": counts(NLI, 3213, 3479, 3123),
    "mnli_dev_mismatched": counts(NLI, 3240, 3463, 3129),
    "mnli_train_sample": counts(NLI, 11575, 11758, 11669),
    "mnli_train_contradicting": {"contradiction": 179, "neutral": 82},
    "mrpc_train": two("equivalent", 1194, 2474),
    "mrpc_dev": two("equivalent", 129, 279),
    "mrpc_test": two("equivalent", 578, 1147),
    "paws_qqp_train": two("paraphrase", 8212, 3776),
    "paws_qqp_eval": two("paraphrase", 486, 191),
    "paws_wiki_dev": two("paraphrase", 4461, 3539),
    "paws_wiki_test": two("paraphrase", 4464, 3536),
    "qqp_train_sample": two("duplicate", 6370, 3629),
    "qqp_release_sample": two("duplicate", 21600, 16628),
    "rte_train": two("entailment", 1241, 1249),
    "rte_dev": two("entailment", 131, 146),
    "rte_test": {None: 3000},
    "sick_train": counts(NLI, 665, 1299, 2536),
    "sick_dev": counts(NLI, 74, 144, 282),
    "sick_test": counts(NLI, 720, 1414, 2793),
    "snli_train_sample": counts(NLI, 3350, 3327, 3322),
    "snli_dev": counts(NLI, 3278, 3329, 3235),
    "snli_test": counts(NLI, 3237, 3368, 3219),
    "wnli_train": two("entailment", 323, 312),
    "wnli_dev": two("entailment", 40, 31),
    "wnli_test": {None: 146},
}

# A part of each published file, the place where the whole belongs, and its rows.
LAYOUTS = [
    ("mnli_train", "glue/MNLI/train.sampled_lines.tsv", "MNLI/train.tsv", 629),
    ("mnli_dev_matched", "glue/MNLI/dev_matched.head.tsv", "MNLI/dev_matched.tsv", 5),
    ("mnli_train", "multinli_1.0/multinli_1.0_train.head.txt", "multinli_1.0/multinli_1.0_train.txt", 4),
    ("qqp_train", "glue/QQP/train.sampled_lines.tsv", "QQP/train.tsv", 320),
    ("qqp_dev", "glue/QQP/dev.head.tsv", "QQP/dev.tsv", 2),
    ("snli_train", "glue/SNLI/train.sampled_lines.tsv", "SNLI/train.tsv", 192),
    ("snli_test", "snli_1.0/snli_1.0_test.head.txt", "snli_1.0/snli_1.0_test.txt", 14),
    ("paws_wiki_train", "paws/paws_wiki.test.head.tsv", "paws_wiki/final/train.tsv", 200),
]

# The file under challenge/, its rows, and the columns of the two texts and the label.
PAIR = ("sentence1", "sentence2", "gold_label")
CHALLENGES = {
    "med": ("MED.tsv.gz", 5382, PAIR),
    "breaking_nli": ("breaking_nli.jsonl.gz", 8193, PAIR),
    "monli_negated_test": ("nmonli_test.jsonl", 200, PAIR),
    "cad_nli_train": ("cad_nli_all_combined_train.tsv.gz", 8330, PAIR),
    "cad_nli_hypothesis_dev": ("cad_nli_revised_hypothesis_dev.tsv", 400, PAIR),
    "fever_symmetric": ("fever_symmetric_generated.jsonl", 717, ("evidence_sentence", "claim", "label")),
}


def records_of(shared_data, name):
    path = shared_data / "challenge" / CHALLENGES[name][0]
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(map(json.loads, file) if ".jsonl" in path.suffixes else csv.DictReader(file, delimiter="\t"))


def inspect(name, folder):
    return sweeps.inspect(name, "--data", folder, status=None)


@pytest.mark.parametrize("name", LABELS)
def test_label_counts(shared_data, name):
    rows, result = inspect(name, shared_data)
    assert (result.returncode, result.stderr) == (0, "")
    assert Counter(row["label"] for row in rows) == LABELS[name]


@pytest.mark.parametrize("name", CHALLENGES)
def test_challenge_sets_are_read_as_python_reads_them(shared_data, name):
    _, count, (text_a, text_b, label) = CHALLENGES[name]
    renamed = {"neutral": "not_entailment"} if name in ("med", "monli_negated_test") else {}
    expected = [(r[text_a], r[text_b], renamed.get(r[label], r[label])) for r in records_of(shared_data, name)]
    rows, result = inspect(name, shared_data)
    assert (result.returncode, result.stderr, len(rows)) == (0, "", count)
    assert [(row["text_a"], row["text_b"], row["label"]) for row in rows] == expected


FEVER = {"SUPPORTS": "SUPPORTS", "REFUTES": "REFUTES"}
ENTAILED_OR_NOT = {"contradiction": "neutral", "entailment": "entailment", "neutral": "neutral"}


@pytest.mark.parametrize(
    ("name", "meanings", "column"),
    [
        ("med", ENTAILED_OR_NOT, None),
        ("monli_negated_test", ENTAILED_OR_NOT, "sentence1_lex"),
        ("breaking_nli", {label: label for label in NLI}, "category"),
        ("fever_symmetric", {"NOT ENOUGH INFO": "wrong", **FEVER}, None),
        ("fever_symmetric", FEVER, None),
    ],
)
def test_challenge_sets_are_scored_and_sliced(shared_data, tmp_path, name, meanings, column):
    """`meanings` gives, for each class of a model, the label in the file for which it is right."""
    records = records_of(shared_data, name)
    logits = np.random.default_rng(0).normal(size=(len(records), len(meanings)))
    np.save(tmp_path / "logits.npy", logits)
    gold = np.array([record[CHALLENGES[name][2][2]] for record in records])
    right = np.array(list(meanings.values()))[logits.argmax(axis=1)] == gold
    expected = {"all": right.mean()}
    if column:
        values = np.array([record[column] for record in records])
        expected |= {f"{column}={value}": right[values == value].mean() for value in set(values)}

    job, results = tmp_path / "job.yaml", tmp_path / "results.h5"
    datasets = {name: {"labels": list(FEVER)}} if meanings == FEVER else {}
    report = [{"table": "t", "slice": ["all", column] if column else "all"}]
    job.write_text(json.dumps({"datasets": datasets, "report": report}))
    options = ["--classes", ",".join(meanings), "--data", shared_data, "--job", job, "--out", results]
    sweeps.sweepmap("import", "--eval", name, tmp_path / "logits.npy", *options)
    sweeps.sweepmap("report", results)
    with (tmp_path / "report" / "t.csv").open() as file:
        assert {row.get("slice", "all"): float(row["mean"]) for row in csv.DictReader(file)} == pytest.approx(expected)


@pytest.mark.parametrize(("name", "sample", "place", "count"), LAYOUTS)
def test_published_layout(shared_data, tmp_path, name, sample, place, count):
    (tmp_path / place).parent.mkdir(parents=True)
    shutil.copy(shared_data / "formats" / sample, tmp_path / place)
    rows, result = inspect(name, tmp_path)
    assert len(rows) == count
    assert all(row["label"] and not row["text_a"].startswith("( ") for row in rows)
    assert f"{count} rows, but {name} has" in result.stderr


@pytest.mark.parametrize("name", ["mnli_train", "qqp_train", "qqp_dev", "snli_train"])
def test_a_sample_never_stands_in_for_the_whole(shared_data, name):
    _, result = inspect(name, shared_data)
    assert result.returncode == 2
    assert f"no file for dataset '{name}'" in result.stderr


def test_the_audit_finds_the_minority_rows(shared_data, tmp_path):
    job = tmp_path / "audit.yaml"
    job.write_text("run: {model: toy}\nsweep: {train: [mnli_train_sample, qqp_train_sample, qqp_release_sample]}")
    audit = sweeps.plan(job, "--data", shared_data, "--out", tmp_path)["audit"]
    minority = {dataset["name"]: dataset["minority"] for dataset in audit["datasets"]}
    assert minority["mnli_train_sample"] == 65
    assert minority["qqp_train_sample"] + minority["qqp_release_sample"] == 27
