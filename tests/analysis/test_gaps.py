"""Runs that call themselves done, but whose logits or names are not whole."""

import numpy as np
from support.results_file import logits_with_accuracy

GOLD = np.arange(100) % 2


def at(*accuracies):
    return [logits_with_accuracy(GOLD, accuracy) for accuracy in accuracies]


def test_an_epoch_with_fewer_rows_is_not_chosen_and_the_run_is_marked(results):
    results.dataset("dev", GOLD)
    results.dataset("test", GOLD)
    dev = at(1, 0.8, 0.9)
    dev[0][1:] = np.nan
    results.run({"dev": dev, "test": at(0.6, 0.7, 0.8)}, dev="dev")
    report = results.report()
    assert report.value(dataset="test", selected=1) == 0.8
    assert "NaN or no logits for dev at epoch 1: seed=1" in report.printed


def test_a_run_is_out_of_maps_from_its_first_nan(results):
    results.dataset("dev", GOLD)
    broken = at(0, 1, 1)
    broken[1][:] = np.nan
    results.run({"dev": broken}, dev="dev")
    results.run({"dev": at(1, 1, 1)}, dev="dev")
    report = results.report([{"map": "map", "epoch": [1, 3]}])
    assert report.line("map", epoch=1, row=0)["runs"] == "2"
    last = report.line("map", epoch=3, row=0)
    assert (last["runs"], float(last["variability"])) == ("1", 0)
    assert "NaN or no logits for dev at epoch 2: seed=1" in report.text("index.html")


def test_far_below_chance_on_an_evaluation_set_suggests_swapped_labels(results):
    results.dataset("dev", GOLD)
    results.dataset("test", GOLD)
    results.run({"dev": at(0.9), "test": at(0.1)}, dev="dev")
    assert "far below chance on test" in results.report().printed


def test_a_class_named_twice_is_refused(results):
    results.dataset("dev", GOLD)
    results.run({"dev": at(0.9)}, ["entailment", "entailment"], dev="dev")
    assert "[entailment, entailment]" in results.report(status=2).errors


def test_a_rule_that_chooses_nothing_is_named(results):
    results.dataset("dev", GOLD, genre=["a", "b"] * 50)
    results.run({"dev": at(0.9)}, dev="dev")
    assert "genre=typo" in results.report([{"table": "table", "select": {"slice": "genre=typo"}}], stored=True).printed
