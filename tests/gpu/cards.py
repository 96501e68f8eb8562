"""Cards other than the one at hand, and how near their logits must be."""

import contextlib
import os
import subprocess
import sys

import numpy as np

HOG = """
import sys, torch
held = torch.empty(torch.cuda.mem_get_info()[0] - int(sys.argv[1]), dtype=torch.uint8, device="cuda")
print(flush=True)
sys.stdin.read()
"""


def is_stand_in():
    return "SWEEPMAP_STAND_IN" in os.environ


def stand_in_with(**settings):
    """The environment for these settings of tests/gpu/stand_in."""
    return {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}


@contextlib.contextmanager
def card_with_room_for(gigabytes):
    """Gives a run's environment. On a real card another process takes the rest, but for what CUDA itself needs."""
    if is_stand_in():
        yield stand_in_with(gb=gigabytes)
        return
    command = [sys.executable, "-c", HOG, str(int((gigabytes + 0.9) * 1e9))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hog:
        assert hog.stdout.readline()
        yield {}


def relative_error(found, expected):
    """Of all logits together, as a share of the norm."""
    found, expected = (np.concatenate([a.ravel() for a in logits.values()]) for logits in (found, expected))
    scored = ~np.isnan(expected)  # Rows that the subsample left out have no logits.
    np.testing.assert_array_equal(~np.isnan(found), scored)
    return np.linalg.norm((found - expected)[scored]) / np.linalg.norm(expected[scored])
