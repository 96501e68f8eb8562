"""Data maps and correlations against NumPy and SciPy."""

import json

import h5py
import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax
from support.results_file import NLI, logits_for


def column(lines, name):
    return np.array([float(line[name]) for line in lines])


def regions(confidence, variability):
    return np.where(variability >= 0.2, "ambiguous", np.where(confidence >= 0.5, "easy", "hard"))


def test_the_worked_example(results):
    results.dataset("d", [0])
    results.run({"d": [np.log([[p, 1 - p]]) for p in [0.2, 0.6, 0.4, 0.8]]}, train="d")
    line = results.report("[{map: m}]").line("m")
    found = [float(line[name]) for name in ["epoch", "confidence", "variability", "correctness", "forgetfulness"]]
    assert found == pytest.approx([4, 0.5, 0.22361, 2, 1], abs=5e-6)
    assert line["region"] == "ambiguous"


def test_a_map_averages_each_row_over_the_seeds_that_trained_on_it(results, rng):
    gold = rng.integers(-1, 2, 200)
    logits = rng.normal(0, 1.2, (3, 4, 200, 3)).astype("f4")
    trained = (rng.random((3, 200)) < 0.6) & (gold >= 0)
    results.dataset("d", gold)
    for own, mask in zip(logits, trained, strict=True):
        results.run({"d": own}, NLI, train="d", trained=np.flatnonzero(mask))
    report = results.report("[{map: m, epoch: [2, 4]}]")

    rows = np.flatnonzero(trained.any(0))
    entailed = softmax(logits.astype("f8"), 3)[..., 0]
    for epoch in [2, 4]:
        p = np.where(gold == 0, entailed, 1 - entailed)[:, :epoch]
        right = ((logits.argmax(3) > 0) == gold)[:, :epoch]
        by_run = {
            "confidence": p.mean(1),
            "variability": p.std(1),
            "correctness": right.sum(1),
            "forgetfulness": (right[:, :-1] & ~right[:, 1:]).sum(1),
        }
        counted = {"axis": 0, "where": trained[:, rows]}
        expected = {name: values[:, rows].mean(**counted) for name, values in by_run.items()}
        region = regions(expected["confidence"], expected["variability"])
        expected["region_agreement"] = (regions(p.mean(1), p.std(1))[:, rows] == region).mean(**counted)
        expected |= {"confidence_std": p.mean(1)[:, rows].std(**counted), "runs": trained[:, rows].sum(0), "row": rows}

        lines = report.csv("m", epoch=epoch)
        assert [line["region"] for line in lines] == list(region)
        assert [line["id"] for line in lines] == [f"id{row}" for row in rows]
        with h5py.File(report.folder / "m.h5") as file:
            assert set(file["d"]) == {"2", "4"}
            stored = file[f"d/{epoch}"]
            assert list(stored["region"].attrs["names"][stored["region"][:]]) == list(region)
            for name, values in expected.items():
                assert column(lines, name) == pytest.approx(values, abs=1e-12), name
                assert list(stored[name]) == list(column(lines, name))


def test_a_large_map_is_sampled_keeps_its_rare_tags_and_says_so(results, rng):
    texts = [("a b", "b a")] * 7 + [("a b", "c")] * 993
    results.dataset("d", [1] * 1000, texts=texts)
    results.run({"d": rng.normal(size=(2, 1000, 2))}, train="d")
    report = results.report("[{map: m, sample: 50}]")
    spec = json.loads(report.text("m.vl.json"))
    assert [dot["color"] for dot in spec["concat"][0]["data"]["values"]] == ["none"] * 43 + ["contradict"] * 7
    assert "50 of 1000 rows are drawn, sampled with seed 1, keeping all 7" in report.text("m.caption.md")
    assert len(report.csv("m")) == 1000
    assert json.loads(results.report("[{map: m, sample: 50}]").text("m.vl.json")) == spec


def test_each_condition_gets_a_map_and_no_other_rows_are_written(results, rng):
    results.dataset("d", [0, 1])
    for model in ["a/b", "a_b", "c"]:
        results.run({"d": rng.normal(size=(1, 2, 2))}, axes={"model": model}, train="d")
    folder = results.report("[{map: m}]").folder
    assert sorted(path.name for path in folder.glob("*.h5")) == ["m.a_b.2.h5", "m.a_b.h5", "m.c.h5"]
    assert not list(results.report("[]").folder.glob("*.h5"))


def test_no_confidence_is_made_up_from_labels(results):
    results.dataset("d", [0, 1], m2=[0.5, 1.0])
    results.run({"d": [[0, 1]]})
    assert results.report("[{map: m}, {correlation: c}]").printed.count("d has no logits") == 2


@pytest.mark.parametrize("method", ["spearman", "pearson"])
@pytest.mark.parametrize("classes", ["gold", "predicted"])
def test_correlations_agree_with_scipy_ties_included(results, rng, method, classes):
    gold = rng.integers(0, 3, 300)
    m2 = rng.integers(0, 6, 300) / 5
    m2[:10] = np.nan
    # Rows share their logits, and so tie in confidence.
    logits = rng.normal(size=(2, 3, 12, 3)).astype("f4")[:, :, rng.integers(0, 12, 300)]
    results.dataset("d", gold, NLI, m2=m2)
    for own in logits:
        results.run({"d": own}, NLI, train="d", removed=range(280, 300))
    lines = results.report(f"[{{correlation: c, method: {method}, classes: {classes}, control: 0}}]").csv("c")

    p = softmax(logits.astype("f8"), 3)[:, :, np.arange(300), gold]
    correlate = getattr(stats, f"{method}r")
    assert len(lines) == 9
    for line in lines:
        epoch = int(line["epoch"])
        values = []
        for run in range(2):
            label = gold if classes == "gold" else logits[run, epoch - 1].argmax(1)
            mask = {"all": label >= 0, "entailment": label == 0, "not_entailment": label > 0}[line["class"]]
            mask[:10] = mask[280:] = False
            values.append(correlate(m2[mask], p[run, :epoch].mean(0)[mask]).statistic)
        assert [float(line["mean"]), float(line["std"])] == pytest.approx([np.mean(values), np.std(values)], abs=1e-12)


@pytest.mark.parametrize("rows", [300, 3000])  # Drawn whole, and scaled from smaller draws.
def test_control_bands_agree_with_drawing_at_full_size(results, rng, rows):
    gold = (np.arange(rows) % 3 > 0).astype(int)
    m2 = rng.integers(0, 8, rows) / 7
    lead = m2 + rng.normal(0, 0.5, rows)
    results.dataset("d", gold, m2=m2)
    results.run({"d": [logits_for(gold) * lead[:, None]]}, train="d")
    line = results.report("[{correlation: c, control: 2000}]").line("c", **{"class": "entailment"})

    def band(x, y):
        return np.quantile(
            stats.pearsonr(stats.rankdata(x, axis=1), stats.rankdata(y, axis=1), axis=1)[0], [0.025, 0.975]
        )

    own = np.tile(np.flatnonzero(gold == 0), (2000, 1))
    subsets = rng.permuted(np.tile(np.arange(rows), (2000, 1)), axis=1)[:, : rows // 3]
    bands = {"permuted": band(m2[rng.permuted(own, axis=1)], lead[own]), "subsets": band(m2[subsets], lead[subsets])}
    for name, (low, high) in bands.items():
        # A quantile of 2,000 draws is known to 1.5% of the band, and a difference of two to 2.2%.
        assert [float(line[f"{name}_low"]), float(line[f"{name}_high"])] == pytest.approx(
            [low, high], abs=0.07 * (high - low)
        )


def test_a_constant_measure_has_no_correlation_and_a_note(results, rng):
    results.dataset("d", np.arange(20) % 2, m2=[0.1] * 20)
    results.run({"d": rng.normal(size=(1, 20, 2))})
    report = results.report("[{correlation: c, method: pearson}]")
    assert {line["mean"] for line in report.csv("c")} == {""}
    assert "no correlation where m2 or confidence is constant" in report.text("index.html")


def test_confidence_has_all_its_digits_at_every_distance_between_logits(results, rng):
    logits = np.float32(rng.normal(size=(1001, 3)) * np.geomspace(1e-6, 150, 1001)[:, None])
    results.dataset("d", [1] * 1001, NLI)
    results.run({"d": [logits]}, NLI)
    found = column(results.report("[{map: m, sample: 1}]").csv("m"), "confidence")
    assert found == pytest.approx(softmax(logits.astype("f8"), 1)[:, 1], rel=2e-15, abs=1e-307)


def test_ranks_tell_apart_values_that_a_float_cannot(results, rng):
    measure = rng.choice([-1e300, -1, -0.0, 0.0, 1e-300, 1, 1e300], 500) * (1 + rng.integers(0, 5, 500) * 1e-12)
    logits = np.float32(rng.normal([25, 0], 2, (500, 2)))
    results.dataset("d", [0] * 500, measure=measure)
    results.run({"d": [logits]})
    line = results.report("[{correlation: c, measure: measure}]").line("c", **{"class": "all"})
    expected = stats.spearmanr(measure, softmax(logits.astype("f8"), 1)[:, 0]).statistic
    assert float(line["mean"]) == pytest.approx(expected, abs=1e-12)
