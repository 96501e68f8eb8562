"""results.h5 as h5py sees it."""

import csv
import json

import numpy as np
import pytest
from support.sweeps import cells, faults, logits_of, results, rows_of, run, write_job


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    sweep = {"remove.by": ["overlap", "random"], "remove.fraction": [0, 0.05]}
    run(write_job(folder, sweep, epochs=2, eval=["toy_aux_nli"], aux=["toy_aux_paraphrase"]), folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_cells_name_their_axes_roles_and_runs(folder):
    with results(folder) as file:
        assert file.attrs["format_version"] == 1
        assert "toy_dev" in file.attrs["job"]
        grid = cells(file)
        assert grid[1]["axes"] == {"remove.by": "overlap", "remove.fraction": 0.05}
        roles = {"train": "toy_dev", "dev": "toy_challenge", "eval": ["toy_aux_nli"], "aux": ["toy_aux_paraphrase"]}
        assert grid[1]["roles"] == roles
        assert grid[0]["run"] == grid[2]["run"]
        assert set(file["runs"]) == {cell["run"] for cell in grid} and len(file["runs"]) == 3


def test_datasets_hold_the_rows_in_file_order(folder):
    rows = rows_of("toy_dev")
    with results(folder) as file:
        dataset = file["datasets/toy_dev"]
        for column in ["id", "text_a", "text_b"]:
            assert list(dataset[column].asstr()) == [row[column] for row in rows]
        assert list(dataset.attrs["labels"][dataset["label"][:]]) == [row["label"] for row in rows]
        assert (dataset.attrs["task"], dataset.attrs["positive"]) == ("nli", "entailment")
        assert len(dataset.attrs["sha256"]) == 64

        candidates = [number for number, row in enumerate(rows) if row["label"] != "entailment"]
        highest = sorted(candidates, key=lambda number: -rows[number]["overlap"])[: len(rows) // 20]
        treated = file["runs"][cells(file)[1]["run"]]
        assert list(treated["removed/toy_dev"]) == sorted(highest)
        assert list(treated["trained/toy_dev"]) == sorted(set(range(len(rows))) - set(highest))
        assert set(file["runs"][cells(file)[0]["run"]]) == {"epochs", "curves"}


def test_every_epoch_has_every_recorded_row(folder):
    with results(folder) as file:
        for stored in file["runs"].values():
            assert stored.attrs["status"] == "done"
            assert json.loads(stored.attrs["spec"])["epochs"] == 2
            provenance = json.loads(stored.attrs["provenance"])
            assert {"sweepmap", "commit", "libtorch", "hdf5", "mpi", "device", "precision"} < provenance.keys()
            assert set(provenance["data"]) == {dataset.attrs["sha256"] for dataset in file["datasets"].values()}
            assert list(stored["epochs"]) == ["1", "2"]
            for epoch in stored["epochs"].values():
                assert set(epoch) == {"toy_dev", "toy_challenge", "toy_aux_nli"}
                assert epoch.attrs["train_loss"].shape == (2,)
                for name in epoch:
                    logits = epoch[name]["logits"]
                    assert logits.dtype == np.float32 and logits.shape == (len(file[f"datasets/{name}/id"]), 3)
                    assert list(logits.attrs["classes"]) == ["contradiction", "entailment", "neutral"]
                    assert np.isfinite(logits).all()


def test_no_stored_path_is_absolute(folder):
    for path in folder.rglob("*"):
        assert path.is_dir() or str(folder.parent).encode() not in path.read_bytes(), path


def test_rows_left_out_of_a_subsample_are_nan_and_held_out_rows_are_scored(tmp_path, out):
    run(write_job(tmp_path, epochs=1, dev="toy_dev", hold_out={"count": 100}, subsample={"count": 64}), out)
    with results(out) as file:
        stored = next(iter(file["runs"].values()))
        trained, held_out = set(stored["trained/toy_dev"]), set(stored["held_out/toy_dev"])
        recorded = np.flatnonzero(np.isfinite(stored["epochs/1/toy_dev/logits"][:, 0]))
    assert (len(trained), len(held_out), len(recorded)) == (64, 100, 164)
    assert set(recorded) == trained | held_out


def test_recording_during_the_epoch_changes_only_the_trained_rows(tmp_path, out):
    run(write_job(tmp_path, {"record_train": ["after_epoch", "during"]}, epochs=1, remove={"count": 9}), out)
    with results(out) as file:
        after, during = (file["runs"][cell["run"]] for cell in cells(file))
        assert during["epochs/1/toy_dev/logits"].attrs["recorded"] == "during"
        close = np.isclose(after["epochs/1/toy_dev/logits"], during["epochs/1/toy_dev/logits"], atol=1e-5).all(1)
        assert list(np.flatnonzero(close)) == list(during["removed/toy_dev"])
        logits = during["epochs/1/toy_dev/logits"][:][during["trained/toy_dev"]].astype(float)
        labels = file["datasets/toy_dev/label"][:][during["trained/toy_dev"]]
        loss = np.log(np.exp(logits).sum(1)) - logits[np.arange(len(labels)), labels]
        assert during["epochs/1"].attrs["train_loss"][0] == pytest.approx(loss.mean(), rel=1e-6)


@pytest.mark.parametrize("crash_after", [None, "epoch-2.h5", "epoch-4.h5", "/best_weights"])
def test_the_best_weights_are_those_of_the_best_dev_epoch_whenever_the_run_dies(tmp_path, out, crash_after):
    env = faults(after=crash_after, signal=9, once=tmp_path / "once") if crash_after else {}
    job = write_job(tmp_path, epochs=4, keep_weights="best", record_train="none", subsample={"count": 64})
    run(job, out, "--checkpoint-every", 0, env=env)
    assert (tmp_path / "once").exists() == bool(crash_after)
    (weights,) = out.glob("runs/*/*_weights")
    with (out / "job" / "report" / "metrics.csv").open() as file:
        (selected,) = {line["epoch"] for line in csv.DictReader(file) if line["selected"] == "1"}
    assert (weights / "epoch").read_text().strip() == selected != "4"
    run(write_job(tmp_path, name="scored", model=weights, epochs=0, record_train="none"), out)
    (expected,) = (logits for (_, epoch, _), logits in logits_of(out).items() if epoch == int(selected))
    np.testing.assert_array_equal(*logits_of(out, "scored").values(), expected)


def test_kept_weights_scored_with_no_epochs_give_the_last_logits(tmp_path, out):
    run(write_job(tmp_path, epochs=1, keep_weights="last"), out)
    weights = next(out.glob("runs/*/last_weights"))
    run(write_job(tmp_path, name="scored", model=weights, epochs=0), out)
    last = {dataset: logits for (_, _, dataset), logits in logits_of(out).items()}
    scored = logits_of(out, "scored")
    assert {key[1:] for key in scored} == {(0, dataset) for dataset in last}
    for (_, _, dataset), logits in scored.items():
        assert np.array_equal(logits, last[dataset])
