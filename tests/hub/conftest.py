import os
import subprocess

import pytest
from hub.fake_hub import FakeHub


@pytest.fixture
def hub():
    hub = FakeHub()
    yield hub
    hub.stop()


@pytest.fixture
def run_probe(hub, tmp_path):
    """Runs hub_probe in a bare environment with a home of its own, so it meets no real cache, token, proxy or hub."""

    def run(*arguments, status=0, **variables):
        base = {"PATH": os.environ["PATH"], "HOME": tmp_path, "HF_ENDPOINT": hub.site.url}
        environment = {name: str(value) for name, value in {**base, **variables}.items()}
        result = subprocess.run(["hub_probe", *arguments], env=environment, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run
