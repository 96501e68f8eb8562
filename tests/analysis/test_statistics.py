"""Tables' statistics against SciPy, and what they say of runs that went wrong."""

import numpy as np
import pytest
from scipy import stats
from support.results_file import logits_for, logits_with_accuracy

GOLD = np.arange(1000) % 2


@pytest.fixture
def add_run(results):
    results.dataset("d", GOLD)

    def add(accuracy, status="done", provenance=None, **axes):
        outputs = {"d": [logits_with_accuracy(GOLD, accuracy)]}
        return results.run(outputs, axes=axes, dev="d", status=status, provenance=provenance)

    return add


def numbers(line, *keys):
    return [float(line[key]) for key in keys]


def test_both_deviations_have_their_worked_values_and_are_named(results, add_run):
    for accuracy in [0.6, 0.7, 0.8, 0.9, 1.0]:
        add_run(accuracy)
    report = results.report("[{table: a, digits: 2}, {table: b, digits: 2, std: sample, show: [range, interval]}]")
    assert "80.00 (14.14)" in report.text("a.md") and "population std" in report.text("a.md")
    assert "80.00 (15.81) | 60.00 to 100.00 | \\[60.37, 99.63\\]" in report.text("b.md")
    assert "sample std" in report.text("b.md")


def test_intervals_paired_tests_and_holm_agree_with_scipy(results, add_run, rng):
    scores = (0.7 + rng.normal(0, 0.03, 5) + rng.normal([[0], [0.05], [0.01], [-0.02]], 0.01, (4, 5))).round(3)
    scores = np.vstack([scores, scores[3]])
    for mix, row in enumerate(scores):
        for seed in rng.permutation(5):
            add_run(row[seed], mix=f"m{mix}", seed=int(seed))
    lines = results.report("[{table: t, baseline: {mix: m0}}]").csv("t")

    for line, row in zip(lines, scores, strict=True):
        interval = stats.t.interval(0.95, 4, row.mean(), stats.sem(row))
        expected = [row.mean(), row.std(), 5, row.min(), row.max(), *interval]
        assert numbers(line, "mean", "std", "runs", "min", "max", "low", "high") == pytest.approx(expected, rel=1e-10)
    assert lines[0]["difference"] == ""
    tests = [stats.ttest_rel(row, scores[0]) for row in scores[1:]]
    p = np.array([test.pvalue for test in tests])
    holm = np.empty(4)
    holm[p.argsort()] = np.minimum(np.maximum.accumulate(np.sort(p) * [4, 3, 2, 1]), 1)
    for line, row, test, corrected in zip(lines[1:], scores[1:], tests, holm, strict=True):
        expected = [np.mean(row - scores[0]), *test.confidence_interval(), test.pvalue, corrected]
        found = numbers(line, "difference", "difference_low", "difference_high", "p", "p_holm")
        assert found == pytest.approx(expected, rel=1e-9)


def test_a_difference_uses_only_the_seeds_that_both_sides_have(results, add_run):
    for seed, accuracy in enumerate([0.6, 0.7, 0.8]):
        add_run(accuracy, mix="a", seed=seed)
        add_run(accuracy + 0.01 * seed, "failed" if seed == 0 else "done", mix="b", seed=seed)
    report = results.report("[{table: t, baseline: {mix: a}}]")
    assert numbers(report.line("t", mix="b"), "difference", "pairs") == pytest.approx([0.015, 2])
    assert "(2 pairs)" in report.printed


def test_seeds_stuck_at_chance_are_marked_with_n_and_range_and_still_counted(results, add_run, rng):
    for accuracy in [0.9, 0.92, 0.94]:
        add_run(accuracy)
    results.run({"d": [logits_for(np.zeros(1000, dtype=int))]}, dev="d")
    add_run(0.51)
    report = results.report()
    assert float(report.line("accuracy")["mean"]) == pytest.approx(np.mean([0.9, 0.92, 0.94, 0.5, 0.51]))
    for text in [report.printed, *map(report.text, ["accuracy.md", "accuracy.tex", "accuracy.csv", "index.html"])]:
        assert "n = 5 of 5 runs, range 50.0 to 94.0" in text
        assert "predicts one class on d: seed=4" in text and "is at chance on d: seed=5" in text
        assert "Without the collapsed: 92.0 (1.6)" in text
    assert "75.4 (20.4) [a]" in report.printed


def test_chance_on_a_challenge_set_is_a_result_and_no_collapse(results):
    results.dataset("d", GOLD)
    results.dataset("e", GOLD)
    results.run({"d": [logits_with_accuracy(GOLD, 0.9)], "e": [logits_with_accuracy(GOLD, 0.3)]}, dev="d")
    assert [line["remark"] for line in results.report().csv("accuracy")] == ["", ""]


def test_runs_without_a_result_are_named_and_left_out(results, add_run):
    add_run(0.8)
    add_run(0.6, "failed")
    add_run(0.7, "running")
    results.run({}, status="pending", dev="d")
    results.cell("absent", dev="d")
    results.run({"d": [np.full((1000, 2), np.nan)]}, dev="d")
    report = results.report()
    line = report.line("accuracy")
    assert numbers(line, "mean", "runs") == [0.8, 1]
    for words in ["n = 1 of 6", "failed: seed=2", "unfinished: seed=3", "not started: seed=4", "missing: seed=5"]:
        assert words in line["remark"]
    assert "seed=6" in line["remark"]
    assert {line["seed"] for line in report.csv("metrics", selected=1)} == {"1"}


def test_a_sweep_with_no_finished_run_shows_its_scores_as_provisional(results, add_run):
    add_run(0.7, "running")
    report = results.report("[{table: t}, {curve: c}, {map: m}]")
    assert "70.0 [a]" in report.printed and "Provisional" in report.printed
    assert report.line("c")["remark"] == ""  # An epoch that is over will not change.
    assert "Provisional" in report.text("m.caption.md")


def test_a_sweep_that_has_not_started_gives_an_empty_table(results):
    results.dataset("d", GOLD)
    results.run({}, status="pending", dev="d")
    printed = results.report("[{table: t}, {curve: c}, {map: m}, {correlation: r}]", stored=True).printed
    assert "- [a]" in printed and printed.count("Nothing to show") == 3


def test_cells_that_share_a_run_count_it_once(results, add_run):
    results.cell(add_run(0.8), dev="d")
    assert [results.report().line("accuracy")[key] for key in ["runs", "std"]] == ["1", ""]


def test_only_what_over_names_is_averaged(results, add_run):
    for split, accuracy in [(1, 0.7), (2, 0.9)]:
        add_run(accuracy, split=split, seed=1)
    report = results.report("[{table: a, rows: dataset}, {table: b, over: [seed, split]}]")
    assert "| d | 1 | 70.0 |\n| d | 2 | 90.0 |" in report.text("a.md")
    assert "80.0 (10.0)" in report.text("b.md")


def test_a_mix_of_engine_revisions_is_flagged(results, add_run):
    for revision in [1, 2]:
        add_run(0.8, provenance={"engine_revision": revision})
    assert "mix engine revisions 1, 2" in results.report().printed


def test_a_mix_of_precisions_is_flagged(results, add_run):
    for precision in ["bf16", "fp32"]:
        add_run(0.8, provenance={"precision": precision})
    assert "mix precisions bf16, fp32" in results.report().printed


def test_published_values_stand_beside_the_entries_that_they_name(results, add_run):
    for fraction in [0, 0.064]:
        add_run(0.8, fraction=fraction)
    published = "[{fraction: [0, 6.4%, 0.5], value: [62.5, 50.0, 1], std: 3.4}]"
    report = results.report(f"[{{table: t, slice: [all, label], published: {published}, source: a paper}}]")
    found = {(line["fraction"], line["slice"]): line["published"] for line in report.csv("t") if line["published"]}
    assert found == {("0", "all"): "0.625", ("0.064", "all"): "0.5"}
    for words in ["50.0 (3.4)", "Published: a paper", "1 published value"]:
        assert words in report.printed
