import pytest
from support.sweeps import NO_DRAWING


@pytest.fixture(autouse=True)
def in_a_folder_without_drawing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SWEEPMAP_PYTHON", NO_DRAWING["SWEEPMAP_PYTHON"])
