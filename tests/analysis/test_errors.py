"""The rows behind a number, in files and in the page."""

import numpy as np
import pytest
from analysis.browser import Browser
from support.results_file import NLI, logits_for

ROWS = 300
MARKUP = '</script><img src=x onerror="document.title=1"> zebra'


@pytest.fixture
def predicted(results, rng):
    """[way, seed, row]"""
    gold = np.arange(ROWS) % 3
    results.dataset(
        "test",
        gold,
        NLI,
        texts=[(MARKUP if row == 0 else f"premise {row}", f"=hypothesis {row}") for row in range(ROWS)],
    )
    predicted = np.where(rng.random((2, 3, ROWS)) < 0.45, gold, rng.integers(0, 3, (2, 3, ROWS)))
    predicted[..., 0] = 1
    for way, seed in np.ndindex(2, 3):
        results.run(
            {"test": [logits_for(predicted[way, seed], 3)]}, NLI, axes={"way": ["plain", "new"][way], "seed": seed}
        )
    return predicted


ENTRY = {"errors": "e", "baseline": {"way": "plain"}}


def test_the_lists_and_the_confusion_matrix_are_numpys(results, predicted, compile_latex):
    report, gold = results.report([ENTRY]), np.arange(ROWS) % 3
    old, new = (predicted != gold).sum(1)
    for name, rows in {
        "always_wrong": new == 3,
        "mended": (old >= 2) & (new <= 1),
        "broken": (old <= 1) & (new >= 2),
    }.items():
        lines = report.csv("e", way="new", list=name)
        found = [(int(line["row"]), int(line["wrong"]), int(line["baseline_wrong"]), line["text_b"]) for line in lines]
        assert found == [(row, new[row], old[row], f"'=hypothesis {row}") for row in np.flatnonzero(rows)] != []
        assert all(line["prediction"] != line["label"] for line in lines)
    assert {line["list"] for line in report.csv("e", way="plain")} == {"always_wrong"}
    for line in report.csv("e.confusion", way="new"):
        count = ((gold == NLI.index(line["label"])) & (predicted[1] == NLI.index(line["prediction"]))).sum() / 3
        assert float(line["rows"]) == pytest.approx(count)
    compile_latex(report.folder)


@pytest.fixture
def browser(tmp_path):
    opened = Browser(tmp_path / "profile")
    yield opened
    opened.close()


def test_the_page_searches_the_rows_and_shows_markup_as_text(results, predicted, browser):
    report = results.report([ENTRY])
    browser.open(report.folder / "index.html")
    shown = "[...document.querySelectorAll('.rows tbody tr')].map(row => row.cells[1].textContent)"
    assert browser.evaluate(shown) == [line["text_a"] for line in report.csv("e", way="plain")][:25]
    browser.evaluate("const list = document.querySelector('.rows select'); list.selectedIndex = 2; list.oninput()")
    mended = [line["text_a"] for line in report.csv("e", list="mended")]
    assert browser.evaluate(shown) == mended[:25] != mended
    browser.point_at(".rows button", click=True)
    assert browser.evaluate(shown) == mended
    browser.evaluate("list.selectedIndex = 0; list.oninput()")
    browser.point_at(".rows input", click=True)
    browser.call("Input.insertText", text="ZEBRA hypothesis")
    assert browser.evaluate(shown) == [MARKUP]
    assert browser.evaluate("[document.title, document.images.length]") == ["test", 0]
    assert browser.problems() == []


def test_a_wide_table_is_whole_in_the_window_and_the_new_figures_are_drawn(results, predicted, browser):
    wide = {"table": "wide", "slice": ["all", "label"], "baseline": {"way": "plain"}, "bold": True}
    wide |= {"metric": ["accuracy", "loss", "brier"], "interval": "bootstrap"}
    figures = [{"reliability": "r"}, {"scatter": "s", "against": "test", "dataset": "test", "slice": "label=neutral"}]
    report = results.report([wide, *figures], render=True)
    browser.open(report.folder / "index.html")
    tables = "[...document.querySelectorAll('table.scores')]"
    assert browser.evaluate(f"{tables}.length") > 1, "it must be too wide as it is"
    assert browser.evaluate(f"{tables}.every(table => table.getBoundingClientRect().right <= innerWidth)")
    means = browser.evaluate("[...document.querySelectorAll('.scores td a')].map(link => link.hash)")
    assert sorted(means) == sorted(f"#wide:{entry}" for entry in range(len(report.csv("wide"))))
    assert browser.evaluate("document.querySelectorAll('.scores b').length") >= len(means) / 2
    assert browser.evaluate("document.querySelectorAll('.mark-symbol.role-mark path').length") == 2 + 6
    assert browser.problems() == []
