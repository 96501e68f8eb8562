"""`cmake --install` of the build at hand, used with an empty environment. try_installs.sh also builds from nothing."""

import shutil
import subprocess
from pathlib import Path

from support import ROOT
from support.sweeps import ONE_HOST, logits_of, write_job


def test_an_installation_can_be_moved_and_needs_nothing_of_the_checkout(tmp_path):
    build = Path(shutil.which("sweepmap")).parents[1]
    subprocess.run(["cmake", "--install", build, "--prefix", tmp_path / "first"], check=True, capture_output=True)
    prefix = (tmp_path / "first").rename(tmp_path / "moved here")
    assert not [path for path in prefix.rglob("*") if path.resolve().is_relative_to(ROOT)]
    assert (prefix / "share" / "sweepmap" / "jobs" / "quickstart.yaml").is_file()

    job = write_job(tmp_path, epochs=2, report=[{"curve": "learning"}])
    bare = ONE_HOST | {"PATH": "/usr/bin:/bin", "HOME": str(tmp_path)}
    subprocess.run([prefix / "bin" / "sweepmap", "run", job], cwd=tmp_path, env=bare, check=True)
    assert logits_of(tmp_path / "out")
    assert (tmp_path / "out" / "job" / "report" / "learning.png").is_file()
