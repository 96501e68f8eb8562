"""Downloads from huggingface.co into an empty cache, against huggingface_hub's."""

import filecmp
import os
import subprocess
from pathlib import Path

import pytest
from huggingface_hub import get_hf_file_metadata, hf_hub_url, try_to_load_from_cache
from support import missing

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module", autouse=True)
def hub_answers():
    """Models in the cache do not show that it does."""
    try:
        get_hf_file_metadata(hf_hub_url(MINILM, "config.json"), timeout=30)
    except Exception as error:
        missing(f"the hub cannot be reached: {error}")


@pytest.mark.parametrize(
    ("name", "full_name", "weights"),
    [
        (MINILM, MINILM, True),
        ("bert-base-uncased", "google-bert/bert-base-uncased", False),
        ("bert-base-cased", "google-bert/bert-base-cased", False),
        ("FacebookAI/roberta-base", "FacebookAI/roberta-base", False),
    ],
)
def test_files_equal_pythons_and_serve_offline(hub_model, tmp_path, name, full_name, weights):
    reference = hub_model(full_name, weights=weights)

    def fetch(**variables):
        command = ["hub_probe", "model", name, "main", "weights" if weights else "no-weights"]
        environment = {**os.environ, "HF_HUB_CACHE": str(tmp_path), **variables}
        return Path(subprocess.check_output(command, env=environment, text=True))

    folder = fetch()
    assert folder.name == reference.name
    assert (folder / "model.safetensors").exists() == weights
    for file in ["config.json", "tokenizer_config.json", "tokenizer.json"] + ["model.safetensors"] * weights:
        assert filecmp.cmp(folder / file, reference / file, shallow=False), file
        assert try_to_load_from_cache(name, file, cache_dir=tmp_path) == str(folder / file)
    assert fetch(HF_HUB_OFFLINE="1") == folder


def test_fetch_makes_a_job_ready_for_a_machine_without_network(hub_model, tmp_path):
    commit = hub_model(MINILM).name
    job = tmp_path / "job.yaml"
    job.write_text(f"run: {{model: {MINILM}@{commit}, train: toy_train}}")

    def fetch(**variables):
        environment = {**os.environ, "HF_HUB_CACHE": str(tmp_path / "cache"), **variables}
        return subprocess.run(["sweepmap", "fetch", job], env=environment, capture_output=True, text=True, check=True)

    first = fetch()
    assert f"downloading {MINILM}/model.safetensors" in first.stderr
    second = fetch(HF_HUB_OFFLINE="1")
    assert (second.stdout, second.stderr) == (first.stdout, "")
