"""Markdown and LaTeX."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from markdown_it import MarkdownIt
from support import PROBLEM, SAMPLE

import softmax_cli

AWKWARD = ["a_b & 5%", "x|y", "<b>", r"\input{x}", "$1 *é* 猫", "[a](b) `c` #"]


def layer(units, classes):
    rng = np.random.default_rng(0)
    shapes = {"hidden": units, "W2": (units, classes), "b2": classes}
    return {key: rng.normal(size=shape).round(3).tolist() for key, shape in shapes.items()}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is missing")
@pytest.mark.parametrize(
    "problem",
    [
        PROBLEM,
        layer(8, 6) | {"labels": AWKWARD, "title": " ".join(AWKWARD)},
        layer(40, 300),
        {"logits": [1e300, "-inf", 2e-9], "temperature": 3, "log_base": 2},
    ],
)
def test_latex_compiles_and_stays_on_the_page(cli, tmp_path, problem):
    options = ["--target", 0, "--gradients", "--format", "latex", "--standalone"]
    source = cli("explain", *options, stdin=json.dumps(problem)).out
    (tmp_path / "page.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout


def test_latex_is_a_fragment_unless_asked(cli):
    fragment = cli("explain", SAMPLE, "--format", "latex").out
    assert r"\frac{0.571}{1.794} \approx 0.318" in fragment
    assert r"\documentclass" not in fragment


def test_labels_stay_text_in_markdown(cli):
    problem = json.dumps(layer(2, 6) | {"labels": AWKWARD})
    page = MarkdownIt("js-default", {"html": True}).render(
        cli("explain", "--format", "markdown", stdin=problem).out
    )
    names = re.findall(r"<tr>\n<td[^>]*>\d: (.*)</td>", re.sub("</?span>", "", page))
    assert [html.unescape(name) for name in names] == AWKWARD
    assert "<b>" not in page


def test_python_results_show_as_the_command_does(cli):
    result = softmax_cli.explain(**PROBLEM)
    assert result._repr_markdown_() == cli("explain", SAMPLE, "--format", "markdown").out
    assert f"{result}\n" == cli("explain", SAMPLE).out
