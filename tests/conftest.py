"""What tests need from outside the checkout. A test skips without it, but fails in CI."""

import functools
import os
from pathlib import Path

import pytest
from support import ROOT, missing
from support.jobs import demo, scaled_down  # noqa: F401

os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
# These tests count slots and compare bits, so they use the CPU. One that wants GPUs names made-up ones.
if "SWEEPMAP_EXPECT_GPU" not in os.environ:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
# No proxy can reach the tests' own servers.
os.environ["no_proxy"] = "127.0.0.1,127.0.0.2," + os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"hub_model", "cluster"} & set(item.fixturenames):  # Real checkpoints, and Slurm.
            item.add_marker("slow")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real datasets."""
    folder = ROOT.parent / "shared" / "data"
    if not (folder / "hans" / "heuristics_evaluation_set.txt.gz").is_file():
        missing("the real datasets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def hub_model():
    """A function from a hub id to the model's folder in the hub's cache."""
    from huggingface_hub import snapshot_download

    @functools.cache
    def attempt(name, weights):
        files = ["config.json", "*token*.json", "vocab.*", "merges.txt", "*.model"] + ["model.safetensors"] * weights
        try:
            return Path(snapshot_download(name, allow_patterns=files))
        except Exception as error:
            return error

    def fetch(name, weights=True):
        found = attempt(name, weights)
        if isinstance(found, Exception):
            missing(f"{name} cannot be had from the hub: {found}")
        return found

    return fetch
