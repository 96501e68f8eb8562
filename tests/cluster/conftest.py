from functools import partial

import pytest
from cluster.private_slurm import private_slurm
from support.sweeps import logits_of, sweepmap, write_job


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


def unbroken_sweeps(tmp_path_factory, program):
    """A function from a job's seeds and settings to the logits of a sweep that nothing disturbed."""
    known = {}

    def logits(seeds=(1,), **settings):
        key = repr((seeds, settings))
        if key not in known:
            folder = tmp_path_factory.mktemp("unbroken")
            program(
                "run", write_job(folder, {"seed": list(seeds)}, **settings), "--out", folder / "out", "--threads", 1
            )
            known[key] = logits_of(folder / "out")
        return known[key]

    return logits


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    return unbroken_sweeps(tmp_path_factory, sweepmap)


@pytest.fixture(scope="module")
def unbroken_there(tmp_path_factory, cluster):
    """On the cluster's system, as another glibc may round tanhf otherwise."""
    return unbroken_sweeps(tmp_path_factory, partial(cluster, "sweepmap"))
