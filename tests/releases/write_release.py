"""Writes this build's folder beside this file. Run it once, for a release:

./dev exec env PYTHONPATH=tests python tests/releases/write_release.py 0.2.0
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from support import ROOT
from support.jobs import toy_generator
from support.sweeps import NO_DRAWING, run, stop_after, sweepmap

HERE = Path(__file__).resolve().parent
STOPPED = ["--set=name=stopped", "--set=seed=3", "--set=way=plain"]
VARIED = {"initializer_range": 0.5}  # Or so small a model predicts one class, and every epoch scores the same.


def write_weights(model):
    """Random ones, which stand for a pretrained model's."""
    from transformers import AutoConfig, AutoModel, set_seed

    set_seed(1)
    AutoModel.from_config(AutoConfig.from_pretrained(model)).save_pretrained(model)


def write_inputs(folder):
    toy = toy_generator()
    kinds = {"train": toy.nli, "dev": toy.nli, "challenge": toy.challenge, "late": toy.nli, "pairs": toy.paraphrase}
    for name, make in kinds.items():
        (folder / f"{name}.tsv").write_text(toy.tsv(name, make, 48))
    config = shutil.copytree(ROOT / "configs/models/toy", folder / "model") / "config.json"
    smaller = {"hidden_size": 8, "num_hidden_layers": 1, "intermediate_size": 16, "max_position_embeddings": 32}
    config.write_text(json.dumps(json.loads(config.read_text()) | smaller | VARIED, indent=2) + "\n")
    write_weights(config.parent)
    shutil.copy(HERE / "job.yaml", folder)


def write_release(folder):
    write_inputs(folder)
    # late.tsv comes after the training, so it is scored from the kept weights.
    run("job.yaml", "out", "--set=eval=challenge.tsv", cwd=folder, env=NO_DRAWING)
    run("job.yaml", "out", cwd=folder, env=NO_DRAWING)
    sweepmap("export", "results", "out/job/results.h5", "--out", "whole.h5", cwd=folder)
    for page in folder.glob("out/*/report/index.html"):
        page.unlink()
    # A second job, stopped in its second epoch.
    stop_after("000002-000000000003.checkpoint", folder / "job.yaml", folder / "out", *STOPPED)
    for log in folder.glob("*.log"):
        log.unlink()


def main(release):
    # Elsewhere, because adapters store the path of their base model.
    with tempfile.TemporaryDirectory() as folder:
        write_release(Path(folder))
        shutil.copytree(folder, HERE / release)


if __name__ == "__main__":
    main(*sys.argv[1:])
