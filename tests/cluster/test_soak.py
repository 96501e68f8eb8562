from cluster.soak import soak


def test_a_sweep_survives_being_killed_at_random(tmp_path):
    counts = soak(tmp_path, kills=10, seed=1)
    assert counts["trainer"] + counts["rank"] + counts["launcher"] == 10
    assert counts["reads"] > 0 and counts["sweeps"] > 0
