import pytest
from support import ROOT
from support.sweeps import sweepmap


@pytest.mark.parametrize(
    "arguments, hint",
    [
        (["inspect", "toy_dve"], "toy_dev"),
        (["inspect", "absent.tsv"], "absent.tsv"),
        (["inspect", "toy_dev", "--max-length", "0"], "--max-length"),
        (["run", "absent.yaml"], "absent.yaml"),
        (["run", "job.yaml", "--time-limit", "soon"], "90s"),
        (["run", ROOT / "jobs/quickstart.yaml", "--out", ROOT / "dev"], "dev"),
        (["report", "absent.h5"], "absent.h5"),
        (["train"], "train"),
        ([], "inspect"),
    ],
)
def test_bad_arguments_end_with_status_2_and_a_hint(arguments, hint):
    done = sweepmap(*arguments, status=2)
    assert hint in done.stderr and not done.stdout
