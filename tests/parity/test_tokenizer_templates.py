"""A decoder's template: what it gives, and that transformers gives the same from the saved tokenizer."""

import json
import shutil

import numpy as np
import pytest
from parity import small_tokenizers as small
from parity.small_tokenizers import TEXTS, write_folder
from parity.tiny import tiny_model
from parity.token_ids import SMOLLM, in_pairs, ours, probe
from support import ROOT
from support.sweeps import NO_DRAWING, logits_of, rows_of, run, sweepmap, write_job
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

PAIRS = in_pairs(TEXTS[:200])
QUESTION = "Premise:\n{text_a}\nHypothesis:\n{text_b}\n{{true}} or false?"
SPACED = "Q: {text_a} A: {text_b}"
SMALL = {
    "Qwen3": (small.qwen, "qwen3", {}),
    "Llama 2": (small.llama2, "llama", {"tokenizer_class": "LlamaTokenizerFast", "add_bos_token": True}),
    "Llama 3": (small.llama3, "llama", {"eos_token": "<|endoftext|>"}),
}


def ids_of(folder, examples, length, *template):
    return [ids for ids, _, _ in ours(folder, examples, length, *template)]


def save(folder, copy, *template):
    """Returns the id that pads."""
    write_folder(copy, json.loads((folder / "config.json").read_text())["model_type"])
    return int(probe("save", folder, copy, *template))


@pytest.fixture(params=[pytest.param("SmolLM2", marks=pytest.mark.slow), *SMALL])
def decoder(request, tmp_path):
    if request.param == "SmolLM2":
        return request.getfixturevalue("hub_model")(SMOLLM, weights=False)
    make, model_type, config = SMALL[request.param]
    folder = write_folder(tmp_path / "decoder", model_type, config)
    (folder / "special_tokens_map.json").write_text(json.dumps({"pad_token": "<|endoftext|>"} if not config else {}))
    make().save(str(folder / "tokenizer.json"))
    return folder


def filled_ids(folder, template, pairs):
    reference = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return [reference.encode(template.format(text_a=a, text_b=b)).ids for a, b in pairs]


def ids_in_transformers(folder, examples):
    """As docs/exchange.md has it."""
    auto = AutoTokenizer.from_pretrained(folder)
    own = auto.init_kwargs["sweepmap"]
    texts = [
        own["single_template"].format(text_a=each)
        if isinstance(each, str)
        else own["template"].format(text_a=each[0], text_b=each[1])
        for each in examples
    ]
    return [own["start_ids"] + ids for ids in auto(texts, add_special_tokens=False)["input_ids"]]


@pytest.mark.parametrize("template", [None, QUESTION, SPACED, "{text_b}<s>{text_a}<|endoftext|>"], ids=str)
def test_a_template_gives_the_ids_of_its_filled_in_text(decoder, template):
    expected = filled_ids(decoder, template or "{text_a}\n{text_b}\n", PAIRS)
    assert ids_of(decoder, PAIRS, 10_000, *filter(None, [template])) == expected


def test_a_space_before_a_text_joins_its_first_word(hub_model):
    folder = hub_model(SMOLLM, weights=False)
    (ids,) = ids_of(folder, [("cats", "dogs")], 100, SPACED)
    tokens = list(map(Tokenizer.from_file(str(folder / "tokenizer.json")).id_to_token, ids))
    assert tokens == ["Q", ":", "Ġcats", "ĠA", ":", "Ġdogs"]


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("template", [SPACED + " so", "Q: {text_b} A: {text_a} so"])
def test_only_the_texts_are_cut(hub_model, tmp_path, template, side):
    """Each of these words is one token."""
    folder = write_folder(tmp_path, "llama", {"truncation_side": side})
    shutil.copyfile(hub_model(SMOLLM, weights=False) / "tokenizer.json", folder / "tokenizer.json")
    a, b = ["one", "two", "three", "four", "five", "six"], ["red", "green", "blue", "black"]

    def cut(words, count):
        return " ".join(words[:count] if side == "right" else words[-count:])

    for kept_a, kept_b in [(6, 4), (5, 4), (4, 3), (1, 1)]:
        found = ours(folder, [(" ".join(a), " ".join(b))], 5 + kept_a + kept_b, template)
        (expected,) = filled_ids(folder, template, [(cut(a, kept_a), cut(b, kept_b))])
        assert [(ids, is_cut) for ids, _, is_cut in found] == [(expected, kept_a < 6)]


def test_a_cut_row_fills_its_length_and_keeps_the_templates_ends(decoder):
    for whole, cut in zip(*(ids_of(decoder, PAIRS, length, QUESTION) for length in (10_000, 64)), strict=True):
        assert len(cut) == min(len(whole), 64) and cut[:3] == whole[:3] and cut[-3:] == whole[-3:]


@pytest.mark.parametrize("template", [[], [QUESTION], [SPACED], ["{text_b}<s>{text_a}<|endoftext|>"]], ids=str)
def test_transformers_gives_our_ids_from_the_saved_tokenizer(decoder, tmp_path, template):
    saved = tmp_path / "saved"
    padding = save(decoder, saved, *template)
    expected = ids_of(decoder, PAIRS, 10_000, *template)
    assert ids_in_transformers(saved, PAIRS) == expected
    assert AutoTokenizer.from_pretrained(saved).pad_token_id == padding != expected[0][-1]
    assert ids_in_transformers(saved, TEXTS[:50]) == ids_of(decoder, TEXTS[:50], 10_000, *template)
    assert ids_of(saved, PAIRS, 64) == ids_of(decoder, PAIRS, 64, *template)


def test_bare_texts_will_do_in_transformers_where_no_token_spans_a_texts_border(hub_model, tmp_path):
    folder = hub_model(SMOLLM, weights=False)
    save(folder, tmp_path)
    auto = AutoTokenizer.from_pretrained(tmp_path)
    pair = ("It cost 1,234.", "It was dear.")
    assert [auto(*pair)["input_ids"], auto(pair[0])["input_ids"]] == ids_of(folder, [pair], 99) + ids_of(
        folder, [pair[0]], 99
    )


@pytest.mark.parametrize("decoder", SMALL, indirect=True)
def test_a_saved_template_lasts_until_another_replaces_it(decoder, tmp_path):
    save(decoder, tmp_path / "first", QUESTION)
    AutoTokenizer.from_pretrained(tmp_path / "first").save_pretrained(tmp_path / "first")
    save(tmp_path / "first", tmp_path / "second")
    assert ids_of(tmp_path / "second", PAIRS, 64) == ids_of(decoder, PAIRS, 64, QUESTION)
    other = "{text_a}?{text_b}!"
    assert ids_of(tmp_path / "second", PAIRS, 64, other) == ids_of(decoder, PAIRS, 64, other)


def test_an_export_carries_the_jobs_template(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = write_folder(tmp_path / "model", "llama", {"eos_token": "<|endoftext|>"}, vocab_size=2048, **sizes)
    small.llama3().save(str(model / "tokenizer.json"))
    settings = {"pretrained": False, "epochs": 1, "record_train": "none", "max_length": 64, "keep_weights": "last"}
    run(write_job(tmp_path, model=model, template=QUESTION, **settings), tmp_path / "out", env=NO_DRAWING)
    sweepmap("export", "model", tmp_path / "out/job/results.h5", "--out", tmp_path / "exported")
    pairs = [(row["text_a"], row["text_b"]) for row in rows_of("toy_dev")]
    assert ids_in_transformers(tmp_path / "exported", pairs) == ids_of(model, pairs, 10_000, QUESTION)
    inspected = rows_of("toy_dev", "--model", model, "--template", QUESTION, "--max-length", 64)
    assert [row["input_ids"] for row in inspected] == ids_of(model, pairs, 64, QUESTION)


@pytest.mark.parametrize("own_padding", [None, "<|im_end|>"])
def test_a_run_and_its_export_agree_on_rows_that_end_in_a_padding_token(tmp_path, own_padding):
    model = write_folder(tmp_path / "model", "llama", {"pad_token": "<|endoftext|>"})
    tokenizer = small.qwen()
    tokenizer.add_special_tokens(["<|endoftext|>", "<|im_end|>"])
    tokenizer.save(str(model / "tokenizer.json"))
    padding = own_padding and tokenizer.token_to_id(own_padding)
    tiny_model("llama", vocab_size=2048, num_labels=2, pad_token_id=padding).save_pretrained(model)
    pairs = [("A cat", "sat" + end) for end in ["", "<|endoftext|>", "<|im_end|>", "."]]
    (tmp_path / "rows.tsv").write_text(
        "premise\thypothesis\tlabel\n" + "".join(f"{a}\t{b}\t{i % 2}\n" for i, (a, b) in enumerate(pairs))
    )
    job = write_job(tmp_path, model=model, train="rows.tsv", dev=None, epochs=1, max_length=32, keep_weights="last")
    assert "puts nothing between the texts" in run(job, tmp_path / "out", env=NO_DRAWING).stderr
    sweepmap("export", "model", tmp_path / "out/job/results.h5", "--out", tmp_path / "exported")
    auto = AutoTokenizer.from_pretrained(tmp_path / "exported")
    assert auto.pad_token == (own_padding or "<|endoftext|>")
    batch = auto(*map(list, zip(*pairs, strict=True)), padding=True, return_tensors="pt", return_token_type_ids=False)
    logits = AutoModelForSequenceClassification.from_pretrained(tmp_path / "exported")(**batch).logits
    (recorded,) = logits_of(tmp_path / "out").values()
    np.testing.assert_allclose(logits.detach(), recorded, atol=1e-5)


def test_a_saved_encoders_tokenizer_pads_on_the_right(tmp_path):
    model = write_folder(tmp_path / "model", "bert", {"padding_side": "left"})
    shutil.copy(ROOT / "configs/models/toy/vocab.txt", model)
    probe("save", model, write_folder(tmp_path / "saved", "bert"))
    assert [AutoTokenizer.from_pretrained(tmp_path / name).padding_side for name in ["model", "saved"]] == [
        "left",
        "right",
    ]
