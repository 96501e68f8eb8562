import numpy as np
import pytest
from support.results_file import NLI
from support.sweeps import NO_DRAWING, run, write_job

REPORT = [
    {"table": "scores", "rows": "remove.fraction"},
    {"map": "map", "where": {"remove.fraction": 0}, "dataset": "train", "epoch": 2, "ambiguous": 0.03},
]


@pytest.fixture(autouse=True)
def no_drawing(monkeypatch):
    monkeypatch.setenv("SWEEPMAP_PYTHON", NO_DRAWING["SWEEPMAP_PYTHON"])


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The results.h5 of a small sweep that kept its weights."""
    folder = tmp_path_factory.mktemp("trained")
    job = write_job(
        folder,
        {"remove.fraction": [0, 0.05], "seed": [1, 2]},
        train="toy_aux_nli",
        dev="toy_dev",
        eval=["toy_challenge"],
        dropout=0.1,
        keep_weights="both",
        report=REPORT,
    )
    run(job, folder / "out", env=NO_DRAWING)
    return folder / "out/job/results.h5"


@pytest.fixture
def pairs(tmp_path, monkeypatch):
    """Writes pairs.tsv in the working folder, with the ids p0, p1, ..., and gives its labels as places in NLI."""
    monkeypatch.chdir(tmp_path)
    gold = np.random.default_rng(1).integers(3, size=60)
    rows = "".join(f"p{row}\ta {row}\tb {row}\t{NLI[label]}\n" for row, label in enumerate(gold))
    (tmp_path / "pairs.tsv").write_text("id\tsentence1\tsentence2\tlabel\n" + rows)
    return gold
