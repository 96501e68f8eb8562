"""Token ids against the `tokenizers` library."""

import csv
import gzip
import json

import pytest
from parity.token_ids import (
    MODELS,
    ROBERTA,
    UNCASED,
    UNLIMITED,
    assert_same_ids,
    awkward_texts,
    in_lines,
    in_pairs,
    ours,
    probe,
    theirs,
)
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors


def read_pairs(path):
    """The pairs of a table or of JSON lines; none if the file holds something else."""
    columns = [
        ("sentence1", "sentence2"),
        ("question1", "question2"),
        ("premise", "hypothesis"),
        ("sentence_A", "sentence_B"),
        ("#1 String", "#2 String"),
        ("evidence_sentence", "claim"),
    ]
    kind = path.name.removesuffix(".gz").rpartition(".")[2]
    if kind not in ("tsv", "txt", "csv", "jsonl"):
        return []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="\n") as file:
        if kind == "jsonl":
            rows = [json.loads(line) for line in file]
        elif kind == "csv":
            rows = list(csv.DictReader(file))
        else:
            lines = [line.rstrip("\r\n").split("\t") for line in file]
            header = ["premise", "hypothesis"] if path.name == "train_contradicting_examples.tsv" else lines.pop(0)
            rows = [dict(zip(header, line, strict=False)) for line in lines]
    return [(row[a], row[b]) for a, b in columns if a in rows[0] for row in rows if b in row]


@pytest.fixture(scope="module")
def real_pairs(shared_data):
    pairs = {}
    for path in sorted(shared_data.rglob("*.*")):
        found = read_pairs(path) if path.is_file() else []
        # Others' predictions, stored results, and tasks of single texts or of options.
        is_other = path.relative_to(shared_data).parts[0] in ("oracles", "runs", "tasks")
        assert found or is_other or path.is_dir() or path.suffix in (".md", ".arrow"), f"{path} was not understood"
        pairs.update(dict.fromkeys(found))
    assert len(pairs) > 200_000
    return list(pairs)


@pytest.fixture(scope="module")
def code_points():
    """All of the planes that hold characters, and both ends of every 256 in the empty and private ones."""
    filled = [*range(0xD800), *range(0xE000, 0x34000), *range(0xE0000, 0xE1000)]
    empty = [block + end for block in range(0x34000, 0x110000, 256) for end in (0, 255)]
    return [chr(number) for number in filled + empty]


@pytest.mark.parametrize("model", MODELS)
def test_every_real_pair(hub_model, real_pairs, model):
    assert_same_ids(hub_model(model, weights=False), real_pairs, 128)


@pytest.mark.parametrize("model", MODELS)
def test_real_pairs_cut_short(hub_model, real_pairs, model):
    for offset, length in enumerate([16, 17, 32, 33]):
        assert_same_ids(hub_model(model, weights=False), real_pairs[offset::50], length)


@pytest.mark.parametrize("model", [UNCASED, ROBERTA])
def test_every_way_to_cut_a_pair(hub_model, model):
    folder = hub_model(model, weights=False)
    pairs = [(" ".join("abcdefghijkl"[:a]), " ".join("mnopqrstuvwx"[:b])) for a in range(13) for b in range(13)]
    reference = Tokenizer.from_file(str(folder / "tokenizer.json"))
    whole = [len(ids) for ids, _ in theirs(reference, pairs, UNLIMITED)]
    for length in (4, 5, 6, 7, 12, 13):
        assert_same_ids(folder, pairs, length, reference)
        assert [cut for _, _, cut in ours(folder, pairs, length)] == [count > length for count in whole]


@pytest.mark.parametrize("model", MODELS)
def test_awkward_text(hub_model, model):
    folder = hub_model(model, weights=False)
    texts = awkward_texts(3000)
    assert_same_ids(folder, texts + ["ab" * 20_000, " " * 20_000 + "a", "=" * 20_000], UNLIMITED)
    assert_same_ids(folder, texts[:500], 9)
    assert_same_ids(folder, in_pairs(texts), 128)


@pytest.mark.parametrize("model", MODELS)
def test_code_points(hub_model, code_points, model):
    assert_same_ids(hub_model(model, weights=False), in_lines([f"a{c}b" for c in code_points]), UNLIMITED)


def test_basic_tokens_of_every_code_point():
    """Stricter than ids, where most characters become [UNK]. The two marks show how a third is ordered."""
    normalize = normalizers.BertNormalizer(lowercase=True).normalize_str
    split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
    characters = map(chr, [*range(0xD800), *range(0xE000, 0x110000)])
    texts = in_lines([f"\U0001d16d{c}\U0001d165" for c in characters]) + awkward_texts(3000)
    for text, line in zip(texts, probe("words", texts=texts).decode().split("\n")[:-1], strict=True):
        assert line == " ".join(word for word, _ in split(normalize(text))), ascii(text)


def test_byte_level_words_of_code_points(tmp_path, code_points):
    """RoBERTa has no merges for most characters, so a wrong split would not show. Here any byte merges with the
    letter, digit or sign before it unless they are in different words."""
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    merges = [(first, byte) for first in "a1!" for byte in alphabet]
    tokens = ["<s>", "</s>", *alphabet, *map("".join, merges)]
    reference = Tokenizer(models.BPE({token: number for number, token in enumerate(tokens)}, merges))
    reference.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    reference.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    reference.save(str(tmp_path / "tokenizer.json"))
    assert_same_ids(tmp_path, in_lines([f"a{c}1{c}!{c}" for c in code_points]), UNLIMITED)
