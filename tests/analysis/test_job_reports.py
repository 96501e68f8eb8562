"""Every table and figure of both papers comes out of its job on toy data, and the demo's out of the demo."""

import pytest
import yaml
from support.jobs import JOBS, PAPER_JOBS
from support.results_file import read_csv

TABLES = {"table", "overview", "roles"}
VALUE_COLUMNS = {"map": "confidence", "overview": "rows", "roles": "target"}


def declared(name):
    entries = [next(iter(entry.items())) for entry in yaml.safe_load((JOBS / f"{name}.yaml").read_text())["report"]]
    return {name: kind for kind, name in entries if kind != "defaults"}


def check_files(job, folder):
    for name, kind in declared(job).items():
        for suffix in ["md", "tex"] if kind in TABLES else ["vl.json", "svg", "pdf", "png"]:
            assert (folder / f"{name}.{suffix}").stat().st_size > 0
        assert any(line[VALUE_COLUMNS.get(kind, "mean")] for line in read_csv(folder / f"{name}.csv"))
    page = (folder / "index.html").read_text()
    for words in ["Nothing to show", "These results have no", "has no slice", "No run has", "There is no epoch"]:
        assert words not in page


@pytest.mark.parametrize("job", PAPER_JOBS)
def test_a_papers_job_yields_all_that_it_declares(scaled_down, job):
    check_files(job, scaled_down(job) / "report")


@pytest.mark.parametrize("job", PAPER_JOBS)
def test_a_papers_tables_and_figures_compile(compile_latex, scaled_down, job):
    compile_latex(scaled_down(job) / "report")


def test_the_jobs_declare_every_table_and_figure_of_the_papers():
    def names(paper):
        return {name for job in PAPER_JOBS if job.startswith(paper) for name in declared(job)}

    figures = {f"figure{number}" for number in [1, 2, 3, 4, "5a", "5b"]}
    assert names("tu2020") >= figures | {f"table{number}" for number in range(1, 9)}
    assert names("ood2021") == {"figures2-7", *(f"figure{number}" for number in [1, 3, 4, 5, 6, 8, 9, 10])}


def test_the_demo_shows_removal_minority_rows_a_map_and_multi_task_training(demo):
    folder = demo / "report"
    check_files("quickstart", folder)
    removal = {
        line["remove.by"]: float(line["mean"])
        for line in read_csv(folder / "removal.csv")
        if (line["training"], line["remove.fraction"]) == ("single-task", "0.064")
    }
    assert removal["random"] - removal["overlap"] >= 0.2
    assert {line["slice"] for line in read_csv(folder / "minority.csv")} == {"all", "minority"}
    assert {line["lexical_overlap"] for line in read_csv(folder / "map.csv")} == {"support", "contradict", "none"}
    assert {line["pairs"] for line in read_csv(folder / "multitask.csv") if line["training"] == "multi-task"} == {"5"}
