"""What `report` takes and what it refuses, of results.h5 and of the report section."""

import h5py
import numpy as np
import pytest
from support.results_file import TWO, logits_for, strings
from support.sweeps import sweepmap

LOGITS = "runs/run0/epochs/1/d/logits"


@pytest.fixture(autouse=True)
def one_run(results):
    results.dataset("d", [0, 1, 1, 0], genre=["a", "bcd", "a", "bcd"])
    results.run({"d": [logits_for([0, 1, 0, 0])]}, dev="d")


def replace(file, place, values, **options):
    attributes = dict(file[place].attrs)
    del file[place]
    file.create_dataset(place, data=values, **options).attrs.update(attributes)


def test_any_width_of_number_and_kind_of_string_is_read(results):
    expected = results.report().text("metrics.csv")
    with results.edit() as file:
        replace(file, LOGITS, file[LOGITS][:].astype(">f8"), compression="gzip")
        replace(file, "datasets/d/label", file["datasets/d/label"][:].astype("i1"))
        replace(file, "datasets/d/columns/genre", np.array([b"a", b"bcd", b"a", b"bcd"]))
        replace(file, "cells", np.array([cell.encode() for cell in results.cells]))
        file[LOGITS].attrs["classes"] = file["datasets/d"].attrs["labels"] = np.array(TWO, dtype="S")
        file["runs/run0"].attrs["status"] = np.bytes_("done")
        for name in ["task", "positive", "sha256"]:
            del file["datasets/d"].attrs[name]
    report = results.report()
    assert (report.text("metrics.csv"), report.errors) == (expected, "")


def test_epochs_go_by_number_and_may_start_at_0(results):
    with results.edit() as file:
        for epoch in ["0", "2", "10"]:
            file[f"runs/run0/epochs/{epoch}"] = file["runs/run0/epochs/1"]
    report = results.report()
    assert [line["epoch"] for line in report.csv("metrics", slice="all", metric="loss")] == ["0", "1", "2", "10"]
    assert report.value(selected=1, epoch=0) == 0.75


@pytest.mark.parametrize("place", ["runs/run0/epochs/1/d", "datasets/d"])
def test_links_are_followed_and_a_broken_one_says_how_to_copy(results, tmp_path, place):
    with results.edit() as file, h5py.File(tmp_path / "shard.h5", "w") as shard:
        file.copy(place, shard, "x")
        del file[place]
        file[place] = h5py.ExternalLink("shard.h5", "/x")
    assert results.report().value() == 0.75
    (tmp_path / "shard.h5").unlink()
    errors = results.report(status=2).errors
    assert f"{place} is a link to shard.h5" in errors and "copy the whole output folder" in errors


def test_damaged_logits_are_refused(results):
    values = np.float32([[11, 12], [13, 14], [15, 16], [17, 18]])
    with results.edit() as file:
        replace(file, LOGITS, values, fletcher32=True)
    results.path.write_bytes(results.path.read_bytes().replace(values.tobytes(), values[::-1].tobytes()))
    assert "sweepmap run --verify" in results.report(status=2).errors


@pytest.mark.parametrize(
    ("place", "values", "message"),
    [
        (LOGITS, np.zeros((3, 2)), "logits has 3 rows, but its dataset has 4"),
        (LOGITS, np.zeros((4, 3)), "a name for each class"),
        ("datasets/d/label", [0, 1, 2, 0], "label 2 is not an index"),
        ("datasets/d/columns/genre", [1.0], "column genre has 1 rows"),
        ("cells", strings(["{"]), "a cell must be a JSON object"),
    ],
)
def test_a_file_at_odds_with_itself_is_refused(results, place, values, message):
    with results.edit() as file:
        replace(file, place, values)
    assert message in results.report(status=2).errors


def test_a_row_list_outside_the_dataset_is_refused(results):
    results.run({"d": [logits_for([0, 1, 0, 0])]}, train="d", removed=[4])
    assert "row 4 is not among the dataset's 4" in results.report(status=2).errors


def test_a_later_format_is_refused(results):
    with results.edit() as file:
        file.attrs["format_version"] = 2
    assert "Upgrade" in results.report(status=2).errors


def test_the_stored_report_is_used_unless_a_job_is_given(results):
    with results.edit() as file:
        file.attrs["job"] = "report: [{table: stored}]"
    assert results.report().printed.startswith("stored\n")
    assert results.report("[{table: given}]").printed.startswith("given\n")


def test_what_the_results_lack_is_noted(results):
    declared = "[{table: t, dataset: [d, hans], slice: [all, heuristic], rows: model, baseline: {mix: stl}}]"
    printed = results.report(declared, stored=True).printed
    for words in [
        "75.0",
        "no dataset hans, only d.",
        "d has no slice heuristic",
        "no axis model",
        "the baseline mix=stl",
    ]:
        assert words in printed


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("tabel: t", "did you mean 'table'?"),
        ("{table: t, colums: seed}", "did you mean 'columns'?"),
        ("{table: t, rows: sead}", "no axis 'sead'; did you mean 'seed'?"),
        ("{table: t, dataset: toy_dve}", "did you mean 'toy_dev'?"),
        ("{table: t, where: {model: toy}}", "no axis 'model'"),
        ("{table: t, metric: acc}", "must be one of accuracy"),
        ("{table: t, rows: dataset, columns: dataset}", "has a place already"),
        ("{table: t, baseline: {seed: 1}}", "is averaged over"),
        ("{table: t, select: {slice: label}}", "Give it a value"),
        ("{table: t, slice: label &}", "is not a slice"),
        ("{table: t, bins: {length: [5, 5]}}", "must rise"),
        ("{table: t, published: [{dataset: [a, b], value: 1}]}", "dataset lists 2, but value 1"),
        ("table: ../t", "only letters, digits"),
        ("table: metrics", "is taken"),
        ("curve: First", "is taken"),
        ("bars: b", "need an x"),
        ("{map: m, x: epoch}", "unknown key 'x'"),
        ("defaults: {std: sample}", "must come first"),
    ],
)
def test_a_mistake_in_a_report_is_found_with_its_line_before_anything_trains(tmp_path, entry, message):
    job = tmp_path / "job.yaml"
    run = "run: {model: toy, train: toy_dev}\nsweep: {seed: [1, 2]}\n"
    job.write_text(f"{run}report:\n  - table: first\n  - {entry}\n")
    done = sweepmap("run", job, "--out", tmp_path / "out", status=2)
    assert f"{job}:5: " in done.stderr and message in done.stderr
    assert not (tmp_path / "out" / "runs").exists()
