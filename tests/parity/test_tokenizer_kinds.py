"""Unigram, and the byte pairs of ModernBERT and the decoders, against AutoTokenizer."""

import base64
import functools
import gzip
import json
import shutil
import unicodedata

import pytest
from parity import small_tokenizers as small
from parity.small_tokenizers import TEXTS, write_folder
from parity.token_ids import (
    DEBERTA,
    NEWER_MODELS,
    SMOLLM,
    UNLIMITED,
    XLMR,
    assert_same_ids,
    in_lines,
    in_pairs,
    probe,
)
from sentencepiece.sentencepiece_model_pb2 import ModelProto
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoTokenizer

GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast"}
# A fine-tuned decoder keeps its tokenizer's own way to join a pair.
TUNED = {"architectures": ["AnyForSequenceClassification"]}
AWKWARD_PAIRS = [*in_pairs([*TEXTS, "an unmerged word"]), ("ab" * 5000, " " * 5000 + "a")]


@pytest.fixture(scope="module")
def mnli_dev(shared_data):
    pairs = []
    for path in sorted(shared_data.glob("mnli/dev_*matched.tsv.gz")):
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
            header, *rows = (line.rstrip("\n").split("\t") for line in file)
        pairs += [(row[header.index("sentence1")], row[header.index("sentence2")]) for row in rows]
    assert len(pairs) == 9815 + 9832
    return pairs


def assert_as_transformers(folder, pairs=AWKWARD_PAIRS, lengths=(128, 13)):
    auto = AutoTokenizer.from_pretrained(folder)
    options = {"reference": auto.backend_tokenizer, "has_types": "token_type_ids" in auto("a", "b")}
    assert_same_ids(folder, pairs, lengths[0], **options)
    for length in lengths[1:]:
        assert_same_ids(folder, TEXTS[:300], length, **options)
    return auto


def copy_files(source, folder, *names):
    for name in names:
        shutil.copyfile(source / name, folder / name)


@pytest.mark.parametrize("model", NEWER_MODELS)
def test_mnli_and_awkward_text(hub_model, mnli_dev, tmp_path, model):
    folder = hub_model(model, weights=False)
    if model == SMOLLM:
        copy_files(folder, write_folder(tmp_path, "llama", **TUNED), "tokenizer.json", "tokenizer_config.json")
        folder = tmp_path
    assert_as_transformers(folder, AWKWARD_PAIRS + mnli_dev, [97])


def test_xlm_roberta_from_its_sentencepiece_model(hub_model, mnli_dev, tmp_path):
    copy_files(hub_model(XLMR, weights=False), tmp_path, "config.json", "sentencepiece.bpe.model")
    assert_as_transformers(tmp_path, AWKWARD_PAIRS + mnli_dev[::10], [128])


def test_deberta_from_a_sentencepiece_model(hub_model, mnli_dev, tmp_path):
    """The folder is as Microsoft's are. Its spm.model is made from the checkpoint's tokenizer.json."""
    content = json.loads((hub_model(DEBERTA, weights=False) / "tokenizer.json").read_text())
    model = ModelProto(trainer_spec={"unk_id": 3, "byte_fallback": True})
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(
        content["normalizer"]["normalizers"][1]["precompiled_charsmap"]
    )
    kinds = ["CONTROL"] * 3 + ["UNKNOWN"] + ["BYTE"] * 256
    for number, (piece, score) in enumerate(content["model"]["vocab"]):
        model.pieces.add(piece=piece, score=score, type=kinds[number] if number < len(kinds) else "NORMAL")
    write_folder(tmp_path, "deberta-v2", {"do_lower_case": False, "vocab_type": "spm"})
    (tmp_path / "spm.model").write_bytes(model.SerializeToString())
    assert_as_transformers(tmp_path, AWKWARD_PAIRS + mnli_dev[::10], [128])


DEBERTA_PIECES = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3} | {
    f"{role}_piece": f"[{name}]" for role, name in [("pad", "PAD"), ("bos", "CLS"), ("eos", "SEP"), ("unk", "UNK")]
}


@pytest.mark.parametrize(
    ("model_type", "config"),
    [
        ("camembert", {}),
        ("camembert", {"additional_special_tokens": ["<s>NOTUSED"], "add_prefix_space": False}),
        ("bert", {"tokenizer_class": "XLMRobertaTokenizerFast"}),
        ("deberta-v2", {"do_lower_case": True}),
    ],
)
def test_small_sentencepiece_model_and_its_saved_copies(tmp_path, model_type, config):
    folder = write_folder(tmp_path / "first", model_type, config)
    if model_type == "deberta-v2":
        (folder / "spm.model").write_bytes(small.sentencepiece_model(**DEBERTA_PIECES))
    else:
        (folder / "sentencepiece.bpe.model").write_bytes(small.sentencepiece_model())
    auto = assert_as_transformers(folder)
    assert int(probe("describe", folder).split()[0]) == len(auto)

    probe("save", folder, write_folder(tmp_path / "ours", model_type))
    assert probe("describe", tmp_path / "ours") == probe("describe", folder)
    auto.save_pretrained(write_folder(tmp_path / "theirs", model_type))
    assert_as_transformers(tmp_path / "theirs", lengths=[128])
    assert_as_transformers(write_folder(tmp_path / "theirs", "bert", GENERIC), lengths=[128])


def test_a_vocabulary_with_two_unknown_tokens(tmp_path):
    """As CamemBERT's has: one stands for unknown characters, and the other for the text <unk>."""
    pieces = ["<s>NOTUSED", "<pad>", "</s>NOTUSED", "<unk>", "<unk>", "<s>", "</s>", "▁", "a", "b", "<mask>"]
    Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], 3)).save(str(tmp_path / "tokenizer.json"))
    assert_as_transformers(write_folder(tmp_path, "camembert"))


SMALL_BYTE_PAIRS = {
    "Qwen2": (small.qwen, "qwen2", {"tokenizer_class": "Qwen2Tokenizer", "unk_token": None}),
    "Qwen2 whatever class is named": (small.llama3, "qwen2", {"tokenizer_class": "LlamaTokenizerFast"}),
    "Qwen3 with a space in front": (small.qwen, "qwen3", {"add_prefix_space": True}),
    "Qwen3, generic": (small.qwen, "qwen3", GENERIC),
    "Llama 3": (small.llama3, "llama", {**GENERIC, "add_bos_token": False}),
    "ModernBERT whatever class is named": (small.llama3, "modernbert", {"tokenizer_class": "GPT2Tokenizer"}),
    "single digits": (functools.partial(small.digits, True), "llama", {}),
    "whole numbers": (functools.partial(small.digits, False), "llama", {}),
    "Llama 2": (small.llama2, "llama", {"tokenizer_class": "LlamaTokenizer", "add_eos_token": True}),
    "Llama 2, legacy": (small.llama2, "llama", {"tokenizer_class": "LlamaTokenizer", "legacy": True}),
    "Llama 2, no space": (small.llama2, "llama", {"tokenizer_class": "LlamaTokenizer", "add_prefix_space": False}),
    "Llama 2, generic": (small.llama2, "llama", GENERIC),
}


@pytest.mark.parametrize("case", SMALL_BYTE_PAIRS)
def test_small_byte_pairs(tmp_path, case):
    make, model_type, config = SMALL_BYTE_PAIRS[case]
    make().save(str(write_folder(tmp_path, model_type, config, **TUNED) / "tokenizer.json"))
    assert_as_transformers(tmp_path)


@pytest.mark.parametrize("step", ["NFC", "character map", "digits", "pattern"])
def test_a_step_on_every_character(hub_model, tmp_path, step):
    """Each byte is a token, so any change shows. It merges with the letter, digit or sign before it in the same word.
    Of the scripts with thousands of letters, a sample will do."""
    many = ("CJK UNIFIED", "HANGUL SYLLABLE", "YI SYLLABLE", "TANGUT", "EGYPTIAN HIEROGLYPH-")
    ranges = [*range(0xD800), *range(0xF900, 0x17000), *range(0x1AF00, 0x20000), *range(0x2F800, 0x2FA20), 0xE0020]
    characters = [c for c in map(chr, ranges) if ord(c) % 29 == 0 or not unicodedata.name(c, "").startswith(many)]
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    merges = [(first, byte) for first in "a1!" for byte in alphabet]
    reference = Tokenizer(models.BPE({t: n for n, t in enumerate([*alphabet, *map("".join, merges)])}, merges))
    reference.pre_tokenizer = whole = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    if step == "NFC":
        reference.normalizer = normalizers.NFC()
        texts = [f"a{c}\u0323{unicodedata.normalize('NFD', c)}" for c in characters]
    elif step == "character map":
        model = ModelProto.FromString((hub_model(XLMR, weights=False) / "sentencepiece.bpe.model").read_bytes())
        reference.normalizer = normalizers.Precompiled(model.normalizer_spec.precompiled_charsmap)
        texts = [f"ª{c} {c}\u0301 {unicodedata.normalize('NFD', c)}" for c in characters]
    else:
        digits = [pre_tokenizers.Digits(True), whole]
        reference.pre_tokenizer = pre_tokenizers.Sequence(
            digits if step == "digits" else small.split_by(small.LLAMA3_PATTERN)
        )
        texts = [f"a{c}" if step == "digits" else f"a{c}1{c}!{c}'{c}a" for c in characters]
    reference.save(str(tmp_path / "tokenizer.json"))
    assert_same_ids(tmp_path, in_lines(texts), UNLIMITED, reference)
