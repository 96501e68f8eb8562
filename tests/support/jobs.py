"""The jobs in jobs/, each trained at most once, however many tests read it."""

import functools
import importlib.util
import json
import re

import pytest

from support import ROOT
from support.sweeps import run

JOBS = ROOT / "jobs"
METHOD_JOBS = sorted(path.stem for path in JOBS.glob("methods-*.yaml"))
PAPER_JOBS = sorted(
    {path.stem for path in JOBS.glob("*.yaml")} - {"quickstart", "starter", "nli-challenges", *METHOD_JOBS}
)
PAPER_SETS = [
    *["mnli_train", "mnli_dev_matched", "snli_train", "rte_train", "rte_dev", "hans_train", "hans_eval", "wnli_train"],
    *["qqp_train", "qqp_dev", "paws_qqp_train", "paws_qqp_eval", "paws_wiki_test"],
]
SCALED_ROWS = 120


@functools.cache
def toy_generator():
    spec = importlib.util.spec_from_file_location("make_toy_data", ROOT / "configs" / "make_toy_data.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_job(name, out, settings=()):
    run(JOBS / f"{name}.yaml", out, *(f"--set={setting}" for setting in settings), ranks=2)
    return out / name


def toy_text(name, rows):
    """A TSV file with the labels of the named dataset."""
    toy = toy_generator()
    kinds = {"hans": toy.challenge, "wnli": toy.challenge, "qqp": toy.paraphrase, "paws": toy.paraphrase}
    text = toy.tsv(name, kinds.get(name.split("_")[0], toy.nli), rows)
    return re.sub("\t(neutral|contradiction)", "\tnot_entailment", text) if name.startswith("rte") else text


def toy_stand_ins(folder):
    """Settings that put a small toy file in the place of each dataset that the papers use."""
    settings = []
    for name in PAPER_SETS:
        path = folder / f"{name}.tsv"
        # 0.1% of MNLI must still be a row.
        path.write_text(toy_text(name, 1000 if name == "mnli_train" else SCALED_ROWS))
        settings.append(f"datasets.{name}={json.dumps({'path': str(path), 'rows': None})}")
    heights = folder / "heights.txt"
    heights.write_text("".join(f"{5 + row % 10}\n" for row in range(SCALED_ROWS)))
    return [*settings, f"datasets.paws_qqp_eval.side_files={json.dumps({'parse_height': str(heights)})}"]


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder of the demo's results.h5 and report."""
    return run_job("quickstart", tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def scaled_down(tmp_path_factory):
    """A function from a job's name to the folder of its results on toy data. The jobs share their common runs."""
    out = tmp_path_factory.mktemp("scaled_down")
    settings = [*toy_stand_ins(tmp_path_factory.mktemp("toy")), "model=toy", "optimizer.lr=2e-3"]

    @functools.cache
    def scaled(name):
        # The data maps are drawn at epoch 8.
        epochs = 8 if name.startswith("ood2021") else 2
        return run_job(name, out, [*settings, f"epochs={epochs}", "seed=[1]"])

    return scaled
