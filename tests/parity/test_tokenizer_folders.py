"""A folder's files and settings against AutoTokenizer."""

import json

import pytest
from parity.token_ids import AWKWARD, CASED, MPNET, ROBERTA, UNCASED, assert_same_ids, awkward_texts, in_pairs, probe
from tokenizers import AddedToken
from transformers import AutoTokenizer

TEXTS = awkward_texts(400, AWKWARD + ["covid19", "COVID19", "<e1>", "<E1>", "<e1>x", " [new] ", "[new]", "<img>"] * 4)
BERT_FILES = ["vocab.txt"]
ROBERTA_FILES = ["vocab.json", "merges.txt"]
JSON = ["tokenizer.json"]
GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast"}
SPACED_MASK = {"content": "<mask>", "lstrip": True, "rstrip": False, "normalized": True, "single_word": False}

# The model, the files taken from it, tokenizer_config.json, and further files.
FOLDERS = {
    "vocab.txt": (UNCASED, BERT_FILES, None, {}),
    "cased vocab.txt": (CASED, BERT_FILES, {"do_lower_case": False}, {}),
    "config turns lower case off": (UNCASED, JSON, {"do_lower_case": False}, {}),
    "accents kept": (CASED, JSON, {"do_lower_case": True, "strip_accents": False, "tokenize_chinese_chars": False}, {}),
    "accents alone stripped": (CASED, JSON, {"do_lower_case": False, "strip_accents": True}, {}),
    "cut from the left": (UNCASED, JSON, {"truncation_side": "left"}, {}),
    "other special tokens": (UNCASED, BERT_FILES, {"cls_token": "[unused1]", "unk_token": "[unused2]"}, {}),
    "extra special tokens": (UNCASED, JSON, {"additional_special_tokens": ["<e1>"], "image_token": "<img>"}, {}),
    "older added tokens": (
        UNCASED,
        BERT_FILES,
        None,
        {
            "added_tokens.json": {"covid19": 30522, "<e1>": 30523},
            "special_tokens_map.json": {"additional_special_tokens": ["<e1>"]},
        },
    ),
    "older added tokens, special by the config": (
        UNCASED,
        BERT_FILES,
        {"additional_special_tokens": ["<e1>"]},
        {"added_tokens.json": {"covid19": 30522, "<e1>": 30523}},
    ),
    "generic cased BERT": (CASED, JSON, {**GENERIC, "do_lower_case": True}, {}),
    **{
        f"{model_type}, {name}": (
            UNCASED,
            JSON,
            {"tokenizer_class": name} if name else None,
            {"config.json": {"model_type": model_type}},
        )
        for model_type, name in [
            ("distilbert", None),
            ("distilbert", "DistilBertTokenizer"),
            ("distilbert", "DistilBertTokenizerFast"),
            ("electra", None),
            ("electra", "ElectraTokenizer"),
        ]
    },
    "MPNet": (MPNET, JSON, {"tokenizer_class": "MPNetTokenizer"}, {}),
    "MPNet from vocab.txt": (MPNET, BERT_FILES, None, {}),
    "vocab.json": (ROBERTA, ROBERTA_FILES, None, {}),
    "mask in the map": (ROBERTA, ROBERTA_FILES, None, {"special_tokens_map.json": {"mask_token": SPACED_MASK}}),
    "prefix space": (ROBERTA, JSON, {"add_prefix_space": True}, {}),
    "generic RoBERTa": (ROBERTA, JSON, {**GENERIC, "add_prefix_space": True}, {}),
    "RoBERTa with BERT's tokenizer": (
        UNCASED,
        BERT_FILES,
        {"tokenizer_class": "BertTokenizer"},
        {"config.json": {"model_type": "roberta"}},
    ),
}


def make_folder(folder, source, copied, config, written):
    folder.mkdir(exist_ok=True)
    written = {**written, "tokenizer_config.json": config} if config else written
    for name in ["config.json", *copied]:
        (folder / name).write_bytes((source / name).read_bytes())
    for name, content in written.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def assert_as_auto_tokenizer(folder):
    auto = AutoTokenizer.from_pretrained(folder)
    assert_same_ids(
        folder, in_pairs(TEXTS), 41, auto.backend_tokenizer, auto.truncation_side, "token_type_ids" in auto("a", "b")
    )
    assert int(probe("describe", folder).split()[0]) == len(auto)


@pytest.mark.parametrize("case", FOLDERS)
def test_folder(hub_model, tmp_path, case):
    model, *files = FOLDERS[case]
    assert_as_auto_tokenizer(make_folder(tmp_path, hub_model(model, weights=False), *files))


def test_padding_and_limit_in_tokenizer_json_are_ignored(hub_model):
    assert_as_auto_tokenizer(hub_model("sentence-transformers/all-MiniLM-L6-v2", weights=False))


@pytest.mark.parametrize("model", [UNCASED, ROBERTA])
def test_tokens_added_and_saved_in_python(hub_model, tmp_path, model):
    auto = AutoTokenizer.from_pretrained(hub_model(model, weights=False))
    auto.add_tokens(["COVID19", AddedToken("[new]", lstrip=True, rstrip=True), "<e1>x"])
    auto.add_tokens(["<e1>"], special_tokens=True)
    auto.save_pretrained(tmp_path)
    assert_as_auto_tokenizer(tmp_path)

    # transformers 4 listed the added tokens in the config too, and then that list counts.
    config = json.loads((tmp_path / "tokenizer_config.json").read_text())
    listed = json.loads((tmp_path / "tokenizer.json").read_text())["added_tokens"]
    config["added_tokens_decoder"] = {token.pop("id"): {**token, "lstrip": False} for token in listed}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    assert_as_auto_tokenizer(tmp_path)


@pytest.mark.parametrize(("model", "files"), [(UNCASED, BERT_FILES), (ROBERTA, ROBERTA_FILES)])
def test_fingerprint_survives_saving_in_another_format(hub_model, tmp_path, model, files):
    first = make_folder(tmp_path / "first", hub_model(model, weights=False), files, None, {})
    AutoTokenizer.from_pretrained(first).save_pretrained(tmp_path / "second")
    assert (tmp_path / "second" / "tokenizer.json").exists()
    assert probe("describe", first) == probe("describe", tmp_path / "second")
