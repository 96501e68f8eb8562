"""These tests run on a real GPU, or under `./dev cuda` on the stand-in. docs/gpu-testing.md has the commands."""

import os

import pytest
from gpu.cards import is_stand_in


@pytest.fixture(scope="module", autouse=True)
def card():
    if "SWEEPMAP_EXPECT_GPU" not in os.environ:
        pytest.skip("needs a GPU and SWEEPMAP_EXPECT_GPU; ./dev cuda runs it on the stand-in")


@pytest.fixture(scope="module")
def stand_in():
    if not is_stand_in():
        pytest.skip("needs the stand-in, to plant a fault or to count")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"
