"""Writes this build's folder beside this file. Run it once, for a release:

./dev exec env PYTHONPATH=tests python tests/releases/write_release.py
"""

import json
import shutil
from pathlib import Path

from support import ROOT
from support.jobs import toy_generator
from support.sweeps import NO_DRAWING, run, stop_after, sweepmap

HERE = Path(__file__).resolve().parent
STOPPED = ["--set=name=stopped", "--set=seed=3", "--set=remove.fraction=0"]


def write_inputs(folder):
    toy = toy_generator()
    for name, make in {"train": toy.nli, "dev": toy.nli, "challenge": toy.challenge, "pairs": toy.paraphrase}.items():
        (folder / f"{name}.tsv").write_text(toy.tsv(name, make, 48))
    config = shutil.copytree(ROOT / "configs/models/toy", folder / "model") / "config.json"
    smaller = {"hidden_size": 8, "num_hidden_layers": 1, "intermediate_size": 16, "max_position_embeddings": 32}
    config.write_text(json.dumps(json.loads(config.read_text()) | smaller, indent=2) + "\n")
    shutil.copy(HERE / "job.yaml", folder)


def main():
    folder = HERE / sweepmap("--version").stdout.split()[1]
    folder.mkdir()
    write_inputs(folder)
    run("job.yaml", "out", cwd=folder, env=NO_DRAWING)
    sweepmap("export", "results", "out/job/results.h5", "--out", "whole.h5", cwd=folder)
    (folder / "out/job/report/index.html").unlink()
    # A second job, stopped in its second epoch.
    stop_after("000002-000000000003.checkpoint", folder / "job.yaml", folder / "out", *STOPPED)
    for log in folder.glob("*.log"):
        log.unlink()


if __name__ == "__main__":
    main()
