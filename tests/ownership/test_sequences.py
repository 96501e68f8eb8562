import pytest
from ownership.sequences import follow_sequence


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_no_sequence_of_commands_loses_anything(tmp_path, seed):
    counts = follow_sequence(tmp_path, seed, 80)
    assert all(counts[kind] for kind in ["run", "redo", "killed", "edit_job", "edit_file", "report", "export"]), counts
