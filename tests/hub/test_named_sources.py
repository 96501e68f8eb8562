"""Where the named sets come from, against servers on loopback that hold files of the published layouts."""

import gzip
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hub.archives import zip_of
from hub.fetching import FAMILIES, listed, sha256
from support import sweeps

NAMED = {
    name: {**family.get("download", {}), **keys["download"]}
    for family in FAMILIES.values()
    for name, keys in family["sets"].items()
    if isinstance(keys, dict) and isinstance(keys.get("download"), dict)
}

# No checksum is known for these, so only the commit in the address fixes their contents.


def test_named_sets_have_checksums_and_pinned_encrypted_addresses():
    assert {"mnli_train", "qqp_dev", "snli_train", "hans_eval", "paws_wiki_test", "mrpc_dev"} <= set(NAMED)
    for name, download in NAMED.items():
        url = download["url"]
        assert url.startswith("https://"), name
        assert len(download.get("sha256", "")) == 64, name
        assert (download.get("member", "none") != "none") == url.endswith((".zip", ".tar.gz")), name
        assert re.search("/[0-9a-f]{40}/", url) or not re.search("huggingface|github", url), name


def test_published_files_match_the_checksums_of_named_sets(sweepmap, site, shared_data):
    for name, file in [("hans_train", "heuristics_train_set"), ("hans_eval", "heuristics_evaluation_set")]:
        site.files[name] = gzip.decompress((shared_data / "hans" / f"{file}.txt.gz").read_bytes())
    site.files["mrpc_test"] = (shared_data / "mrpc" / "msr_paraphrase_test.txt").read_bytes()
    site.files["mnli_train_contradicting"] = (shared_data / "mnli" / "train_contradicting_examples.tsv").read_bytes()
    result = sweepmap({name: {"download": f"{site.url}/{name}"} for name in site.files})
    assert [listed(result)[name] for name in site.files] == ["30000", "30000", "1725", "261"]
    assert "warning" not in result.stderr


@pytest.mark.parametrize(
    ("name", "file", "rows"),
    [
        ("med", "MED.tsv.gz", "5382"),
        ("monli_negated_test", "nmonli_test.jsonl", "200"),
        ("cad_nli_train", "cad_nli_all_combined_train.tsv.gz", "8330"),
        ("cad_nli_hypothesis_dev", "cad_nli_revised_hypothesis_dev.tsv", "400"),
        ("fever_symmetric", "fever_symmetric_generated.jsonl", "717"),
    ],
)
def test_published_challenge_sets_match_their_checksums(sweepmap, site, shared_data, name, file, rows):
    content = (shared_data / "challenge" / file).read_bytes()
    site.files[name] = gzip.decompress(content) if file.endswith(".gz") else content
    assert sha256(site.files[name]) == NAMED[name]["sha256"]
    result = sweepmap({name: {"download": f"{site.url}/{name}"}})
    assert listed(result)[name] == rows
    assert "warning" not in result.stderr


def test_breaking_nli_comes_out_of_its_archive(sweepmap, site, shared_data):
    content = gzip.decompress((shared_data / "challenge" / "breaking_nli.jsonl.gz").read_bytes())
    site.files["all"] = zip_of([("data/dataset.jsonl", content)])
    download = {"url": f"{site.url}/all", "sha256": None}
    assert listed(sweepmap({"breaking_nli": {"download": download}}))["breaking_nli"] == "8193"


def test_named_sets_come_out_of_archives_of_the_published_layout(sweepmap, site, shared_data):
    layout = {
        "rte_test": ("RTE/test.tsv", "rte/test.tsv", "3000"),
        "wnli_test": ("WNLI/test.tsv", "wnli/test.tsv", "146"),
        "sick_dev": ("SICK_trial.txt", "sick/SICK_trial.txt", "500"),
        "mnli_train": ("MNLI/train.tsv", "formats/glue/MNLI/train.sampled_lines.tsv", "629"),
        "qqp_train": ("QQP/train.tsv", "formats/glue/QQP/train.sampled_lines.tsv", "320"),
        "snli_dev": ("snli_1.0/snli_1.0_dev.txt", "formats/snli_1.0/snli_1.0_dev.head.txt", "14"),
    }
    site.files["all"] = zip_of([(member, (shared_data / file).read_bytes()) for member, file, _ in layout.values()])
    result = sweepmap({name: {"download": {"url": f"{site.url}/all", "sha256": "none"}} for name in layout})
    assert listed(result) == {"toy": "model", **{name: rows for name, (_, _, rows) in layout.items()}}


def as_on_the_hub(file, id_column, classes):
    """A Parquet file of the hub's layout, from a TSV file of ids, two sentences and labels."""
    rows = [line.split("\t") for line in file.read_text().splitlines()[1:]]
    columns = {
        "sentence1": [row[1] for row in rows],
        "sentence2": [row[2] for row in rows],
        "label": [classes.index(row[3]) if row[3] in classes else int(row[3]) for row in rows],
        id_column: pa.array([int(row[0]) for row in rows], pa.int32()),
    }
    features = {"info": {"features": {"label": {"names": classes, "_type": "ClassLabel"}}}}
    stream = pa.BufferOutputStream()
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(features)}), stream)
    return stream.getvalue().to_pybytes()


@pytest.mark.parametrize(
    ("name", "sample", "old_place", "id_column", "classes"),
    [
        ("rte_dev", "rte/dev.tsv", "RTE/dev.tsv", "idx", ["entailment", "not_entailment"]),
        ("wnli_train", "wnli/train.tsv", "WNLI/train.tsv", "idx", ["not_entailment", "entailment"]),
        ("paws_wiki_test", "formats/paws/paws_wiki.test.head.tsv", "paws_wiki/final/test.tsv", "id", ["0", "1"]),
    ],
)
def test_the_hubs_copy_gives_the_runs_that_a_file_of_release_0_1_0_does(
    sweepmap, site, data, shared_data, name, sample, old_place, id_column, classes
):
    def rows_and_runs():
        planned = json.loads(sweepmap({name: None}, "--json", command="plan").stdout)
        return sweeps.rows_of(name, "--data", data), [cell["run"] for cell in planned["grid"]]

    old = data / old_place
    old.parent.mkdir(parents=True)
    old.write_bytes((shared_data / sample).read_bytes())
    sweepmap({name: None}, HF_ENDPOINT=site.url)
    assert site.requests == []
    before = rows_and_runs()

    path = NAMED[name]["url"].removeprefix("https://huggingface.co")
    site.files[path.rpartition("/")[2]] = as_on_the_hub(old, id_column, classes)
    old.unlink()
    sweepmap({name: {"download": {"sha256": "none"}}}, HF_ENDPOINT=site.url, HF_TOKEN="hf_secret")
    assert [(request.path, request.headers["Authorization"]) for request in site.requests] == [
        (path, "Bearer hf_secret")
    ]
    assert rows_and_runs() == before


def json_lines(label_column, labels, **columns):
    return "".join(json.dumps({**columns, label_column: label}) + "\n" for label in labels)


# Made-up rows in each published layout: the archive's member, its text, and the labels that it means.
MADE_UP = {
    "anli_r2_test": (
        "anli_v1.0/R2/test.jsonl",
        json_lines("label", "nce", uid="u", context="first", hypothesis="second", model_label="e", reason="Why not?"),
        ["neutral", "contradiction", "entailment"],
    ),
    "scitail_dev": (
        "SciTailV1.1/snli_format/scitail_1.0_dev.txt",
        json_lines("gold_label", ["neutral", "entailment", "entails"], sentence1="first", sentence2="second"),
        ["not_entailment", "entailment", "entailment"],
    ),
    "qnli_dev": (
        "QNLI/dev.tsv",
        "index\tquestion\tsentence\tlabel\n0\tfirst\tsecond\tnot_entailment\n1\tfirst\tsecond\tentailment\n",
        ["not_entailment", "entailment"],
    ),
    "sst2_dev": ("SST-2/dev.tsv", "sentence\tlabel\nfirst\t1\nfirst\t0\n", ["positive", "negative"]),
    "cola_dev": ("CoLA/dev.tsv", "ab01\t1\t\tfirst\nab01\t0\t*\tfirst\n", ["acceptable", "unacceptable"]),
}


@pytest.mark.parametrize("name", MADE_UP)
def test_texts_and_labels_of_sets_without_a_shared_copy(sweepmap, site, data, name):
    member, text, labels = MADE_UP[name]
    site.files["all"] = zip_of([(member, text.encode())])
    sweepmap({name: {"download": {"url": f"{site.url}/all", "sha256": "none"}}})
    second = None if name in ("sst2_dev", "cola_dev") else "second"
    rows = sweeps.rows_of(name, "--data", data)
    assert [(row["text_a"], row.get("text_b"), row["label"]) for row in rows] == [
        ("first", second, label) for label in labels
    ]
