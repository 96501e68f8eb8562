import json
import os
import subprocess

import pytest
from hub.fake_hub import FakeHub, Server, content_answer
from hub.fetching import sha256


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


@pytest.fixture
def site():
    """Serves `site.files`."""

    def respond(request):
        content = server.files.get(request.file)
        return (404, {}, b"") if content is None else content_answer(request, content, {})

    server = Server(respond)
    server.files = {}
    yield server
    server.stop()


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def sweepmap(hub, site, data, tmp_path):
    """Runs a command on a job that scores `sets`. Any address but loopback goes to a proxy that refuses it."""

    def run(sets, *arguments, command="fetch", status=0, with_data=True, job=None, **variables):
        file = tmp_path / "jobs" / f"{sha256(repr((sets, job)).encode())[:8]}.yaml"
        if not file.exists():
            file.parent.mkdir(exist_ok=True)
            run = {"model": "toy", "train": next(iter(sets)), "eval": list(sets)}
            declared = {name: keys for name, keys in sets.items() if keys}
            file.write_text(json.dumps({"datasets": declared, "run": run, **(job or {})}))
        base = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "HF_ENDPOINT": hub.site.url}
        environment = {**base, "ALL_PROXY": site.url, "NO_PROXY": "127.0.0.1,127.0.0.2", **variables}
        line = ["sweepmap", command, file, *(["--data", data] if with_data else []), *arguments]
        result = subprocess.run(line, env=environment, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert result.returncode == status, result.stderr
        return result

    return run
