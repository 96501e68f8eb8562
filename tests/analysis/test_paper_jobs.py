"""Every table and figure of both papers comes out of its job, trained with the toy model on toy data."""

import gzip
import subprocess

import pytest
import yaml
from analysis.results_file import read_csv
from support import ROOT

JOBS = sorted([*(ROOT / "jobs").glob("tu2020-*.yaml"), *(ROOT / "jobs").glob("ood2021-*.yaml")])
TABLES = {"table", "overview", "roles"}
FIGURES = {"curve", "bars", "map", "correlation"}

# The file under --data, the toy set that stands in for it, and which of its rows.
STAND_INS = {
    "mnli/train.tsv": ("toy_train", 0, 400),
    "mnli/dev_matched.tsv": ("toy_dev", 0, 200),
    "snli/train.tsv": ("toy_aux_nli", 0, 60),
    "hans/heuristics_evaluation_set.txt": ("toy_challenge", 0, 120),
    "hans/heuristics_train_set.txt": ("toy_challenge", 120, 180),
    "rte/train.tsv": ("toy_train", 400, 600),
    "rte/dev.tsv": ("toy_dev", 200, 300),
    "wnli/train.tsv": ("toy_dev", 300, 400),
    "qqp/train.tsv": ("toy_aux_paraphrase", 0, 300),
    "qqp/dev.tsv": ("toy_aux_paraphrase", 300, 400),
    "paws_qqp/train.tsv": ("toy_aux_paraphrase", 400, 500),
    "paws_qqp/dev_and_test.tsv": ("toy_aux_paraphrase", 500, 600),
    "paws_wiki/test.tsv": ("toy_aux_paraphrase", 600, 700),
}


def write_stand_ins(data):
    for name, (toy, first, end) in STAND_INS.items():
        header, *rows = (
            gzip.decompress((ROOT / f"configs/datasets/toy/{toy}.tsv.gz").read_bytes()).decode().splitlines()
        )
        text = "\n".join([header, *rows[first:end]]) + "\n"
        if name.startswith(("rte", "wnli")):
            text = text.replace("\tneutral", "\tnot_entailment").replace("\tcontradiction", "\tnot_entailment")
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(text)
    (data / "paws_qqp/dev_and_test.parse_height.txt").write_text("".join(f"{4 + row % 9}\n" for row in range(100)))


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    """The output folder, and what was printed."""
    folder = tmp_path_factory.mktemp("papers")
    write_stand_ins(folder / "data")
    command = ["sweepmap", "run", *JOBS, "--out", folder / "out", "--data", folder / "data"]
    for setting in ["model=toy", "seed=[1,2]", "epochs=2", "optimizer.lr=2e-3"]:
        command += ["--set", setting]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "out", done.stdout


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.stem)
def test_a_job_yields_all_that_it_declares(sweep, job):
    folder = sweep[0] / job.stem / "report"
    declared = [next(iter(entry.items())) for entry in yaml.safe_load(job.read_text())["report"]]
    declared = [(kind, name) for kind, name in declared if kind != "defaults"]
    assert declared
    for kind, name in declared:
        assert kind in TABLES | FIGURES
        for suffix in ["md", "tex"] if kind in TABLES else ["vl.json", "svg", "pdf", "png"]:
            assert (folder / f"{name}.{suffix}").stat().st_size > 0
        lines = read_csv(folder / f"{name}.csv")
        assert lines and any(line.get("mean", "has none to give") for line in lines)


def test_the_jobs_name_nothing_that_their_results_lack(sweep):
    pages = "".join(page.read_text() for page in sweep[0].glob("*/report/index.html"))
    for words in ["Nothing to show", "These results have no", "has no slice", "No run has"]:
        assert words not in pages


def test_their_latex_compiles(sweep, compile_latex):
    tables = sorted(sweep[0].glob("*/report/*.tex"))
    assert len(tables) >= 8
    compile_latex(tables)
