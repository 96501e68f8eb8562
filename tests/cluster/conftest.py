import pytest
from cluster.private_slurm import private_slurm
from support.sweeps import logits_of, run, write_job


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="module")
def cluster():
    with private_slurm() as slurm:
        yield slurm


@pytest.fixture
def slurm(cluster):
    yield cluster
    cluster.reset()


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """A function from a job's seeds and settings to the logits of a sweep that nothing disturbed."""
    known = {}

    def logits(seeds=(1,), **settings):
        key = repr((seeds, settings))
        if key not in known:
            folder = tmp_path_factory.mktemp("unbroken")
            run(write_job(folder, {"seed": list(seeds)}, **settings), folder / "out")
            known[key] = logits_of(folder / "out")
        return known[key]

    return logits
