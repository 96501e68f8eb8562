"""If an id changed, every user's finished runs would be trained again."""

import json
import shutil
from pathlib import Path

import yaml
from support.sweeps import plan

HERE = Path(__file__).parent


def test_every_setting_gives_the_id_that_it_gave_in_the_first_release(tmp_path):
    folder = shutil.copytree(HERE / "0.1.0", tmp_path / "copy", copy_function=shutil.copy)
    shutil.copytree(folder / "out/runs/1d93038feb576e14/last_weights", folder / "tuned")
    (folder / "rows.txt").write_text("5\n1\n3\n")
    job = yaml.safe_load((HERE / "run_ids.yaml").read_text())
    pinned = job.pop("pinned")
    job["sweep"] = {"case": {f"case{i}": settings for i, (_, settings) in enumerate(pinned)}}
    (folder / "pinned.yaml").write_text(json.dumps(job))
    grid = plan("pinned.yaml", cwd=folder)["grid"]
    assert [[cell["run"], settings] for cell, (_, settings) in zip(grid, pinned, strict=True)] == pinned
