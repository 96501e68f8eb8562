"""A model gets the inputs that it was trained with, and its export gets them too."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from parity.tiny import tiny_model
from support import ROOT
from support.results_file import NLI
from support.sweeps import NO_DRAWING, logits_of, rows_of, run, sweepmap, write_job

WORDS = (ROOT / "configs/models/toy/vocab.txt").read_text().split()


def save_model(folder, words=WORDS, **tokenizer):
    tiny_model("bert", id2label=dict(enumerate(NLI))).save_pretrained(folder)
    transformers.BertTokenizer({word: i for i, word in enumerate(words)}, **tokenizer).save_pretrained(folder)
    return folder


def assert_logits_of_transformers(folder, ours):
    rows = rows_of("toy_challenge")
    texts = ([row[side] for row in rows] for side in ["text_a", "text_b"])
    inputs = transformers.AutoTokenizer.from_pretrained(folder)(*texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        theirs = transformers.AutoModelForSequenceClassification.from_pretrained(folder)(**inputs).logits
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(
    "config",
    [
        {"model_input_names": ["input_ids", "attention_mask"]},
        {"tokenizer_class": "PreTrainedTokenizerFast"},
        {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "token_type_ids", "attention_mask"],
        },
    ],
    ids=["not listed", "generic", "generic and listed"],
)
def test_token_types_are_given_where_transformers_gives_them(tmp_path, config):
    path = save_model(tmp_path / "model") / "tokenizer_config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    run(
        write_job(tmp_path, model=path.parent, epochs=0, record_train="none", max_length=64),
        tmp_path / "out",
        env=NO_DRAWING,
    )
    assert_logits_of_transformers(path.parent, *logits_of(tmp_path / "out").values())


def test_a_cased_vocabulary_keeps_its_case_or_is_refused(tmp_path):
    words = WORDS + [word.capitalize() for word in WORDS[6:]]
    folder = save_model(tmp_path / "model", words, do_lower_case=False)
    (folder / "tokenizer_config.json").unlink()
    row = rows_of("toy_dev", "--model", folder)[0]
    assert words[row["input_ids"][1]] == row["text_a"].split()[0]

    job = write_job(tmp_path, model=folder, epochs=1, record_train="none", max_length=64, keep_weights="last")
    run(job, tmp_path / "out", env=NO_DRAWING)
    sweepmap("export", "model", tmp_path / "out/job/results.h5", "--out", tmp_path / "exported")
    assert_logits_of_transformers(tmp_path / "exported", *logits_of(tmp_path / "out").values())

    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(words))
    assert "do_lower_case" in sweepmap("inspect", "toy_dev", "--model", folder, status=2).stderr
    shutil.copy(tmp_path / "exported/tokenizer_config.json", folder)
    assert rows_of("toy_dev", "--model", folder)[0] == row


@pytest.mark.parametrize("family", ["distilbert", "electra", "mpnet"])
def test_a_family_trains_and_its_kept_weights_give_transformers_the_same_logits(tmp_path, family):
    folder = save_model(tmp_path / "model")
    tiny_model(family, transformers.AutoModelForMaskedLM).save_pretrained(folder)
    job = write_job(tmp_path, model=folder, epochs=1, record_train="none", max_length=62, keep_weights="last")
    run(job, tmp_path / "out", env=NO_DRAWING)
    (kept,) = (tmp_path / "out").glob("runs/*/last_weights")
    assert_logits_of_transformers(kept, *logits_of(tmp_path / "out").values())
