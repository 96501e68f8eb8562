import pytest


@pytest.fixture(scope="module")
def probe():
    # Imported here, so that tests of the tokenizer alone do not wait for PyTorch.
    import torch
    from parity.probe import Probe

    torch.set_num_threads(1)
    started = Probe()
    yield started
    started.close()
