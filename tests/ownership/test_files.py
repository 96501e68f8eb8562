"""sweepmap replaces or removes only what it wrote and nobody has changed."""

import os
import shutil
import subprocess
from pathlib import Path

import h5py
import pytest
from ownership.folders import BRIEF, assert_nothing_pending, contents, write
from support import ROOT
from support.results_file import Results, logits_for
from support.sweeps import environment, faults, run, sweepmap, write_job


@pytest.fixture
def results(tmp_path):
    results = Results(tmp_path)
    results.dataset("toy", [0, 1] * 200)
    results.run({"toy": [logits_for([0, 1] * 200)]}, train="toy")
    return results


def shell(command, **variables):
    return subprocess.run(["bash", "-c", command], env=environment(variables), capture_output=True, text=True)


def test_a_users_files_in_the_reports_folder_are_kept_and_named(results):
    own = {name: f"my {name}" for name in ["index.html", "accuracy.tex", "accuracy.new.tex", ".my.part"]}
    for name, text in own.items():
        write(f"report/{name}", text)
    Path("report/accuracy.md").symlink_to("../elsewhere")
    for _ in range(2):
        errors = results.report().errors
        assert all(Path("report", name).read_text() == text for name, text in own.items())
        assert "index.html is not as sweepmap wrote it" in errors and "accuracy.new2.tex" in errors
    assert Path("report/accuracy.md").is_symlink() and not Path("elsewhere").exists()
    assert sorted(path.name for path in Path("report").glob("*.tex")) == [
        "accuracy.new.tex",
        "accuracy.new2.tex",
        "accuracy.tex",
    ]
    Path("report/index.html").unlink()
    assert "<html" in results.report().text("index.html") and not Path("report/index.new.html").exists()


def test_an_edited_file_is_neither_replaced_nor_removed(results):
    results.report([{"table": "a"}, {"table": "b"}])
    for name in ["a.tex", "b.tex"]:
        write(f"report/{name}", "edited")
    errors = results.report([{"table": "a"}]).errors
    assert "a.tex is not as sweepmap wrote it" in errors and "b.tex is no longer part of the report" in errors
    assert {path.name for path in Path("report").glob("[ab].*")} == {"a.tex", "b.tex", "a.new.tex", "a.md", "a.csv"}
    assert Path("report/a.tex").read_text() == Path("report/b.tex").read_text() == "edited"


def test_a_report_that_would_replace_its_input_is_refused(results):
    shutil.move(results.path, "toy.h5")
    write("job.yaml", "report: [{table: t}, {map: toy}]")
    before = contents()
    assert (
        "one of the files to read" in sweepmap("report", "toy.h5", "--out", ".", "--job", "job.yaml", status=2).stderr
    )
    assert contents() == before
    assert_nothing_pending()


def test_a_later_question_leaves_the_jobs_report_whole(results):
    results.report()
    own = contents("report")
    write("questions.yaml", "report: [{table: more}, {table: accuracy, digits: 3}]")
    sweepmap("report", "results.h5", "--job", "questions.yaml")
    both = contents("report")
    assert all(both[name.with_suffix(".test" + name.suffix)] == data for name, data in own.items() if name.suffix)
    assert b"100.000" in both[Path("accuracy.md")]
    results.report()
    assert set(contents("report").values()) >= {data for name, data in both.items() if name.suffix}
    assert Path("report/more.md").exists() and not Path("report/index.test.html").exists()


def test_the_first_releases_report_is_kept_where_its_files_may_have_been_edited():
    shutil.copytree(ROOT / "tests/releases/0.1.0/out", "out")
    report = Path("out/job/report")
    write(report / "accuracy.md", "edited, and then copied")
    write(report / "accuracy.tex", "edited")
    for path in report.iterdir():
        os.utime(path, (0, 2 if path.name == "accuracy.tex" else 1))
    sweepmap("report", "out/job/results.h5")
    assert (report / "accuracy.earlier.md").read_text() == "edited, and then copied"
    assert (report / "accuracy.tex").read_text() == "edited"
    assert "Accuracy" in (report / "accuracy.md").read_text() and (report / "accuracy.new.tex").exists()


@pytest.mark.parametrize(
    "command", ["schema", "--help", "inspect toy_dev --rows", "plan quickstart", "report results.h5"]
)
def test_output_that_cannot_be_written_is_an_error(results, command):
    done = shell(f"sweepmap {command} > /dev/full")
    assert done.returncode == 2 and "cannot write standard output" in done.stderr


@pytest.mark.parametrize(
    ("command", "blocks"),
    [("report results.h5", 1), ("report results.h5 --job job.yaml", 500), ("export results results.h5 --out x.h5", 1)],
)
def test_a_limit_on_the_size_of_files_is_an_error_that_leaves_nothing(results, command, blocks):
    write("job.yaml", "report: [{map: map}]")
    before = set(Path().rglob("*"))
    done = shell(f"ulimit -f {blocks}; sweepmap {command}", SWEEPMAP_PYTHON="python3")
    assert done.returncode == 2 and "File too large" in done.stderr
    assert set(Path().rglob("*")) == before


@pytest.mark.parametrize("moment", [".part/metrics.csv", "report/.files", "report/accuracy.md"])
def test_a_killed_report_is_cleared_up_and_replaced_by_the_next(results, moment):
    results.report([{"table": "accuracy", "digits": 2}])
    sweepmap("report", "results.h5", "--job", "job.yaml", status=-9, env=faults(after=moment, signal=9))
    assert not results.report([{"table": "accuracy", "digits": 3}]).errors
    assert "100.000" in Path("report/accuracy.md").read_text()
    assert_nothing_pending()


def test_a_run_keeps_what_stood_in_the_place_of_its_files(tmp_path):
    own = ["job/results.h5", "job/status.json", "job/report/index.html", "job/.my.part", "datasets/.my.part"]
    for name in own:
        write(name, f"my {name}")
    job = write_job(tmp_path, epochs=1, **BRIEF)
    errors = run(job, ".").stderr
    assert all(name in errors for name in ["results.1.h5", "status.1.json", "index.new.html"])
    assert {f"my {name}".encode() for name in own} <= set(contents().values())

    with h5py.File("job/results.h5", "a") as file:
        file["mine"] = [1]
    assert "results.2.h5" in run(job, ".").stderr and "results.3.h5" not in run(job, ".").stderr
    with h5py.File("job/results.2.h5") as file:
        assert "mine" in file


def test_force_never_replaces_what_a_sweep_keeps(tmp_path):
    run(write_job(tmp_path, epochs=1, **BRIEF), "out")
    sweepmap("export", "results", "out/job/results.h5", "--out", "home.h5")
    run(write_job(tmp_path, {"seed": [2]}, epochs=1, **BRIEF), "out")
    before = contents("out")
    grids = ["out/job/results.h5", "out/job/results.1.h5"]
    for path in [*grids, *Path("out").glob("runs/*/epoch-1.h5"), next(Path("out").glob("datasets/*.h5"))]:
        assert (
            "a sweep keeps its results"
            in sweepmap("export", "results", "home.h5", "--out", path, "--force", status=2).stderr
        )
    assert contents("out") == before
