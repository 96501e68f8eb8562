import re

import pytest
from support import ROOT
from support.sweeps import plan, run, sweepmap


def test_the_job_runs_as_written_and_its_schema_lies_beside_it(tmp_path):
    job = tmp_path / "new" / "mine.yaml"
    sweepmap("init", job)
    named = re.fullmatch(r"# yaml-language-server: \$schema=(\S+)", job.read_text().splitlines()[0])[1]
    assert (job.parent / named).read_text() == sweepmap("schema").stdout
    found = plan(job, cwd=tmp_path)
    assert (found["runs"], found["warnings"]) == (4, [])
    run(job, tmp_path / "out", "--set", "seed=1", "--set", "epochs=1")
    assert "toy_challenge" in (tmp_path / "out/mine/report/accuracy.md").read_text()


def test_its_comments_show_how_to_use_ones_own_files(tmp_path):
    sweepmap("init", cwd=tmp_path)
    job = tmp_path / "job.yaml"
    text = re.sub(r"(?m)^# (datasets:|  my_|    \w+:)", r"\1", job.read_text())
    job.write_text(text.replace("toy_train", "my_train").replace("toy_dev", "my_dev").replace("toy_challenge", ""))
    for name, copies in [("train", 3), ("dev", 2)]:
        (tmp_path / f"{name}.tsv").write_text("first\tsecond\tanswer\n" + "a\tb\t0\na\ta\t1\n" * copies)
    assert {each["name"]: each["labels"] for each in plan(job, cwd=tmp_path)["audit"]["datasets"]} == {
        "my_train": {"different": 3, "same": 3},
        "my_dev": {"different": 2, "same": 2},
    }


def test_nothing_is_overwritten(tmp_path):
    for name in ["job.yaml", "sweepmap.schema.json"]:
        (tmp_path / name).write_text("mine")
    assert "exists already" in sweepmap("init", cwd=tmp_path, status=2).stderr
    sweepmap("init", "other.yaml", cwd=tmp_path)
    assert (tmp_path / "job.yaml").read_text() == (tmp_path / "sweepmap.schema.json").read_text() == "mine"


def test_a_name_is_a_bundled_job_until_it_is_copied_out(tmp_path):
    assert plan("quickstart", cwd=tmp_path)["grid"] == plan(ROOT / "jobs/quickstart.yaml", cwd=tmp_path)["grid"]
    sweepmap("init", "--from", "quickstart", cwd=tmp_path)
    copy = tmp_path / "quickstart.yaml"
    assert copy.read_text().partition("\n")[2] == (ROOT / "jobs/quickstart.yaml").read_text()
    copy.write_text(copy.read_text().replace("[1, 2, 3, 4, 5]", "[1]"))
    assert plan("quickstart", cwd=tmp_path)["cells"] == 12


@pytest.mark.parametrize(
    "arguments, hint",
    [
        (["init", "--from", "quikstart"], "did you mean 'quickstart'?"),
        (["init", "quickstart"], "--from"),
        (["plan", "table2"], "tu2020-table2"),
        (["plan", "quickstart.yaml"], "cannot be read"),
    ],
)
def test_a_wrong_name_gets_a_hint_and_writes_nothing(tmp_path, arguments, hint):
    assert hint in sweepmap(*arguments, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())
