"""What tests need from outside the checkout. A test skips without it, but fails in CI."""

import functools
import os
from pathlib import Path

import pytest
from support import ROOT, missing
from support.jobs import demo, scaled_down  # noqa: F401

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real datasets."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        missing("the real datasets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def hub_model():
    """A function from a hub id to the model's folder in the hub's cache."""
    from huggingface_hub import snapshot_download

    @functools.cache
    def fetch(name, weights=True):
        files = ["config.json", "tokenizer*.json", "vocab.*", "merges.txt"] + ["model.safetensors"] * weights
        try:
            return Path(snapshot_download(name, allow_patterns=files))
        except Exception as error:
            missing(f"{name} cannot be had from the hub: {error}")

    return fetch
