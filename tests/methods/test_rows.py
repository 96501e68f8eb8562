"""The rows that keep, repeat, balance and add take, against NumPy on the same logits."""

import collections

import numpy as np
import pytest
import scipy.special
import scipy.stats
from methods.setting import NLI, ROWS, cell_of, job_of, logits_by_epoch, read_rows, stored, train, write_rows
from support.sweeps import plan, results

FIRST = {"epochs": 10, "batch_size": 2, "optimizer.lr": 1e-3, "optimizer.schedule": "constant"}
RULES = {
    "wrong": {"rows": "wrong"},
    "wrong at 2": {"rows": "wrong", "epoch": 2},
    "wrong at best": {"rows": "wrong", "epoch": "best"},
    "forgettable": {"rows": "forgettable"},
    "forgettable by 4": {"rows": "forgettable", "epoch": 4},
    "ambiguous": {"rows": "ambiguous"},
    "hard": {"rows": "hard", "fraction": "20%"},
    "easy by 3": {"rows": "easy", "count": 9, "epoch": 3},
}
GROUPS = {"groups": "label & genre"}


def rule(name, **more):
    return {"stage": "first"} | RULES[name] | more


WAYS = {name: {"keep": rule(name)} for name in RULES} | {
    "repeat wrong": {"repeat": rule("wrong", times=3)},
    "repeat hard": {"repeat": rule("hard")},
    "random": {"keep": rule("wrong", control="random")},
    "same labels": {"keep": rule("hard", control="same_labels")},
    "random region": {"keep": rule("ambiguous", control="random")},
    "repeat random": {"repeat": rule("wrong", times=3, control="random")},
    "subsample": GROUPS | {"balance": "subsample"},
    "subsample random": GROUPS | {"balance": "subsample", "balance_control": "random"},
    "resample": GROUPS | {"balance": "resample", "epochs": 20},
    "add": {"add": {"dataset": "dev.tsv", "count": 11}},
    "add more": {"add": {"dataset": "dev.tsv", "fraction": "50%"}},
    "add random": {"add": {"dataset": "dev.tsv", "count": 11, "control": "random"}},
    "add alone": {"add": {"dataset": "extra.tsv", "count": 11}, "subsample.count": 0},
}


def job(folder):
    return job_of(folder, WAYS, {"first": FIRST}, dev="dev.tsv", epochs=1, dropout=0.1)


@pytest.fixture(scope="module")
def out(folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("rows")
    train(job(folder), out, "--slots", 2)
    return out


def rows_in(out, way, place):
    return stored(out, cell_of(out, way)["run"], place).tolist()


def steps_of(out, way):
    with results(out) as file:
        return file[f"runs/{cell_of(out, way)['run']}/epochs/1"].attrs["steps"]


def labels_in(path):
    return np.array([NLI.index(row["label"]) for row in read_rows(path)])


def numpy_picks(folder, out, name):
    stage, asked, gold = cell_of(out, "wrong")["builds_on"]["keep.stage"], RULES[name], labels_in(folder / "target.tsv")
    best = 1 + (logits_by_epoch(out, stage, "dev").argmax(2) == labels_in(folder / "dev.tsv")).mean(1).argmax()
    logits = logits_by_epoch(out, stage)[: best if asked.get("epoch") == "best" else asked.get("epoch")]
    right = logits.argmax(2) == gold
    p = scipy.special.softmax(logits.astype(np.float64), 2)[:, np.arange(ROWS), gold]
    if asked["rows"] == "wrong":
        return np.flatnonzero(~right[-1]).tolist()
    if asked["rows"] == "forgettable":
        return np.flatnonzero((right[:-1] & ~right[1:]).any(0) | ~right.any(0)).tolist()
    order = {"ambiguous": -p.std(0), "hard": p.mean(0), "easy": -p.mean(0)}[asked["rows"]]
    return sorted(np.argsort(order, kind="stable")[: asked.get("count", ROWS // (5 if "fraction" in asked else 3))])


@pytest.mark.parametrize("name", RULES)
def test_keep_takes_numpys_rows_and_the_rest_count_as_removed(folder, out, name):
    expected = numpy_picks(folder, out, name)
    assert 0 < len(expected) < ROWS
    assert rows_in(out, name, "trained/target") == expected
    assert rows_in(out, name, "removed/target") == sorted(set(range(ROWS)) - set(expected))
    assert steps_of(out, name) == -(-len(expected) // 8)


def test_the_rules_differ_on_these_logits(folder, out):
    assert len({tuple(numpy_picks(folder, out, name)) for name in RULES if name != "wrong at best"}) == len(RULES) - 1


@pytest.mark.parametrize(("name", "times"), [("wrong", 3), ("hard", 2)])
def test_repeat_is_training_on_a_file_with_the_copies(folder, out, tmp_path, name, times):
    picked = numpy_picks(folder, out, name)
    assert rows_in(out, f"repeat {name}", "repeated/target") == picked
    rows = read_rows(folder / "target.tsv")
    assert_trains_as(folder, out, f"repeat {name}", rows + [rows[row] for row in picked] * (times - 1), tmp_path)


def assert_trains_as(folder, out, way, rows, tmp_path):
    write_rows(tmp_path / "by_hand.tsv", rows)
    ways = {"plain": {"train": tmp_path / "by_hand.tsv"}}
    train(job_of(folder, ways, dev="dev.tsv", epochs=1, dropout=0.1), tmp_path)
    expected = logits_by_epoch(tmp_path, cell_of(tmp_path, "plain")["run"], "dev")
    np.testing.assert_array_equal(logits_by_epoch(out, cell_of(out, way)["run"], "dev"), expected)


def test_add_is_training_on_a_file_with_those_rows(folder, out, tmp_path):
    added = rows_in(out, "add", "added/dev")
    assert len(added) == 11 and set(added) < set(rows_in(out, "add more", "added/dev"))
    rows = read_rows(folder / "target.tsv") + [read_rows(folder / "dev.tsv")[row] for row in added]
    assert_trains_as(folder, out, "add", rows, tmp_path)


def test_added_rows_can_be_trained_on_alone(out):
    assert (rows_in(out, "add alone", "trained/target"), steps_of(out, "add alone")) == ([], 2)


def test_the_table_says_where_added_rows_are_scored(out):
    table = (out / "job/report/accuracy.md").read_text()
    assert "rows of dev are added to the training rows and ALSO SCORED" in table
    assert "scored rows of dev have the texts of a row that was trained on" in table


@pytest.mark.parametrize(
    ("control", "treatment", "place"),
    [
        ("random", "wrong", "trained/target"),
        ("same labels", "hard", "trained/target"),
        ("random region", "ambiguous", "trained/target"),
        ("repeat random", "repeat wrong", "repeated/target"),
        ("subsample random", "subsample", "trained/target"),
    ],
)
def test_a_control_has_as_many_other_rows(folder, out, control, treatment, place):
    found, treated = rows_in(out, control, place), rows_in(out, treatment, place)
    assert len(found) == len(treated) and found != treated
    if control == "same labels":
        gold = labels_in(folder / "target.tsv")
        assert sorted(gold[found]) == sorted(gold[treated])


def test_the_control_of_add_repeats_the_targets_own_rows(folder, out, tmp_path):
    rows, again = read_rows(folder / "target.tsv"), rows_in(out, "add random", "added/target")
    assert len(again) == 11
    assert_trains_as(folder, out, "add random", rows + [rows[row] for row in again], tmp_path)


def groups_in(folder, rows):
    every = read_rows(folder / "target.tsv")
    return collections.Counter((every[row]["label"], every[row]["genre"]) for row in rows)


def test_subsample_cuts_every_group_to_the_smallest(folder, out):
    sizes = groups_in(folder, range(ROWS))
    assert groups_in(folder, rows_in(out, "subsample", "trained/target")) == dict.fromkeys(sizes, min(sizes.values()))


def test_resample_draws_each_row_inversely_to_its_groups_size(folder, out):
    drawn = np.reshape(rows_in(out, "resample", "drawn/target"), (20, ROWS))
    sizes = groups_in(folder, range(ROWS))
    chances = np.array([1 / sizes[row["label"], row["genre"]] for row in read_rows(folder / "target.tsv")])
    counts = np.bincount(drawn.ravel(), minlength=ROWS)
    assert scipy.stats.chisquare(counts, chances / chances.sum() * drawn.size).pvalue > 1e-3
    assert len(np.unique(drawn, axis=0)) == 20


def test_plan_counts_the_steps_wherever_no_errors_decide_them(folder, out):
    planned = {cell["axes"]["way"]: cell["steps"] for cell in plan(job(folder))["grid"]}
    for way in ["ambiguous", "easy by 3", "repeat hard", "subsample", "add", "add more", "add alone"]:
        assert planned[way] == steps_of(out, way), way
