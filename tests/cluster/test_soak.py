import pytest
from cluster.soak import soak


@pytest.mark.slow
def test_a_sweep_survives_being_killed_at_random(tmp_path):
    assert soak(tmp_path, kills=10, seed=1)["reads"] > 0
