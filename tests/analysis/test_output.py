"""The formats of a report, in which users' text stays text, and its page in a browser."""

import json
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from analysis.browser import Browser
from support.results_file import Results, logits_with_accuracy

MARKUP = "[*a_b] & 5% $x^2 #~ \\textbf{|} \"q\", 'é' </script><img src=x onerror=document.title=1>"
FORMULA = "=1+2"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    results = Results(tmp_path_factory.mktemp("awkward"))
    gold = np.arange(40) % 2
    texts = [(f"{MARKUP} {row}", "<!-- " + "b " * (row % 5)) for row in range(40)]
    name = MARKUP.replace("/", "")
    results.dataset(name, gold, texts=texts, kind=[MARKUP, "two\nlines"] * 20, m2=np.arange(40.0))
    for model in [MARKUP, FORMULA]:
        for seed in [1, 2]:
            epochs = [logits_with_accuracy(gold, accuracy + seed / 20) for accuracy in [0.5, 0.7, 0.8]]
            results.run({name: epochs}, axes={"model": model, "seed": seed}, dev=name, provenance={"note": MARKUP})
    one = {"where": {"model": FORMULA}, "title": MARKUP}
    declared = [
        {"table": "table", "title": MARKUP, "slice": ["all", "kind"], "baseline": {"model": FORMULA}},
        {"overview": "overview"},
        {"curve": "curve", "color": "model", "dash": "slice", "slice": "kind", "names": {"model": MARKUP}},
        {"bars": "bars", "x": "model", "names": {"model": MARKUP, "accuracy": MARKUP}},
        {"map": "map", "color": "kind", **one},
        {"correlation": "correlation", **one},
    ]
    return results.report(declared, render=True)


@pytest.fixture(scope="module")
def page(report, tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    try:
        browser.open(report.folder / "index.html")
        yield browser
    finally:
        browser.close()


def test_csv_reads_back_and_holds_no_formula(report):
    assert {line["model"] for line in report.csv("metrics")} == {MARKUP, "'" + FORMULA}
    assert {line["slice"] for line in report.csv("table")} == {"all", f"kind={MARKUP}", "kind=two\nlines"}


def test_markdown_keeps_its_columns_and_holds_no_markup(report):
    text = report.text("table.md")
    rows = [line for line in text.splitlines() if line.startswith("|")]
    assert len(rows) == 5 and len({row.count("|") - row.count("\\|") for row in rows}) == 1
    assert text.count("<") == text.count("\\<") > 0


def test_latex_compiles(report, compile_latex):
    compile_latex(report.folder)


def test_latex_runs_no_command_of_the_users(report):
    assert "\\textbf" not in report.text("table.tex")
    assert "\\textbackslash{}textbf\\{" in report.text("table.tex")


@pytest.mark.parametrize("name", ["curve", "bars", "map", "correlation"])
def test_every_figure_is_drawn_in_three_formats(report, name):
    assert (report.folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    assert (report.folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    assert "[*a_b] & 5% $x^2" in "".join(ET.fromstring(report.text(f"{name}.svg")).itertext())


def test_a_curve_shows_how_many_rows_each_slice_has(report):
    assert "n = 20 (" in report.text("curve.svg")


def test_the_page_draws_its_figures_with_no_request_and_no_error(report, page):
    assert page.evaluate("document.querySelectorAll('svg.marks').length") == 4
    assert page.requests() == [(report.folder / "index.html").as_uri()]
    assert page.problems() == []
    assert page.evaluate("document.getElementById('table').textContent") == MARKUP
    assert page.evaluate("[document.title, document.images.length]") == ["test", 0]


def test_the_slider_moves_the_dots_and_pointing_shows_the_sentences(page):
    dots = "#map + div .role-mark.mark-symbol path"
    places = f"new Set([...document.querySelectorAll({json.dumps(dots)})].map(dot => dot.getAttribute('transform')))"
    assert page.evaluate(f"{places}.size") > 3
    page.evaluate(
        "{ const slider = document.querySelector('#map + div input'); slider.value = 1;"
        "slider.dispatchEvent(new Event('input')) }"
    )
    page.wait_for(f"{places}.size == 3")  # At epoch 1 a row is right in both seeds, in one, or in none.
    page.point_at(dots)
    shown = page.wait_for("document.querySelector('#vg-tooltip-element.visible')?.textContent")
    assert MARKUP in shown and "<!-- " in shown
    assert page.evaluate("document.images.length") == 0


def test_a_cell_leads_to_its_runs_and_their_settings(page):
    page.point_at(".scores td a", click=True)
    runs = page.wait_for("document.querySelector('.revealed:target')?.innerText")
    assert "seed=1: 85.0 at epoch 3" in runs and "seed=2: 90.0 at epoch 3" in runs
    page.point_at(".revealed:target a", click=True)
    assert '"of": "run0"' in page.wait_for("document.querySelector('[id^=run]:target')?.innerText")


def test_without_the_renderer_all_else_appears_and_no_old_file_stays(results):
    gold = np.arange(10) % 2
    results.dataset("d", gold)
    results.run({"d": [logits_with_accuracy(gold, 0.8)]})
    folder = results.report("[{table: old}, {curve: c}]", render=True).folder
    assert (folder / "c.png").exists()
    (folder / "mine.txt").write_text("the user's")
    report = results.report("[{table: t}, {curve: c}]")
    expected = {".files", "mine.txt", "index.html", "metrics.csv", "t.csv", "t.md", "t.tex", "c.csv", "c.vl.json"}
    assert {path.name for path in folder.iterdir()} == expected | {"c.caption.md", "c.caption.tex"}
    assert "vl-convert" in report.printed and "vl-convert" in report.text("index.html")
    assert "80.0" in report.text("index.html")
