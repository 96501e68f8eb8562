import shutil
import subprocess

import numpy as np
import pytest
from support import missing
from support.results_file import Results


@pytest.fixture
def results(tmp_path):
    return Results(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def compile_latex(tmp_path):
    """A function that compiles tables and figures into one document."""
    if not shutil.which("pdflatex") or subprocess.run(["kpsewhich", "booktabs.sty"], capture_output=True).returncode:
        missing("pdflatex with booktabs is not installed")

    def compile_files(folder):
        files = [*folder.glob("*.tex"), *folder.glob("*.pdf")]
        body = "".join(
            rf"\input{{{file}}}\clearpage" if file.suffix == ".tex" else rf"\includegraphics[width=9cm]{{{file}}}\par"
            for file in files
        )
        has_figures = any(file.suffix == ".pdf" for file in files)
        preamble = r"\documentclass{article}\usepackage{booktabs}" + r"\usepackage{graphicx}" * has_figures
        (tmp_path / "paper.tex").write_text(rf"{preamble}\begin{{document}}{body}\end{{document}}")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]

    return compile_files
