"""Markdown and LaTeX."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from support import PROBLEM, ROOT, SAMPLE, random_network

import softmax_cli
from softmax_cli.cli.output import Output

AWKWARD = ["a_b & 5%", "x|y", "<b>", r"\input{x}", "$1 *é* 猫", "[a](b) `c` #"]


def layer(units, classes):
    rng = np.random.default_rng(0)
    shapes = {"hidden": units, "W2": (units, classes), "b2": classes}
    return {key: rng.normal(size=shape).round(3).tolist() for key, shape in shapes.items()}


TWO_LAYERS = json.loads((ROOT / "samples" / "two-layers.json").read_text())
BACK = ["explain", "--target", 0, "--gradients"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is missing")
@pytest.mark.parametrize(
    ("command", "problem"),
    [
        (BACK, PROBLEM),
        (BACK, layer(8, 6) | {"labels": AWKWARD, "title": " ".join(AWKWARD)}),
        ([*BACK, "--top-k", 9, "--top-p", 0.9], layer(40, 300)),
        ([*BACK, "--jacobian"], {"logits": [1e300, "-inf", 2e-9], "temperature": 3, "log_base": 2}),
        (["explain", "--jacobian"], TWO_LAYERS),
        *((["explain"], random_network(seed)) for seed in range(4)),
        (["explain", "--lr", 0.1], {"x": {"a_%": 1, "b$": 2}, "W": [[1, 2], [3, 4]], "target": 0}),
        (
            ["practice", "-"],
            TWO_LAYERS | {"labels": AWKWARD[:3], "target": 0, "ask": ["p[0]", "dW1"]},
        ),
        (
            ["check", "--answer", "0.383 0.361 0.257", "--answer", "dW[0,1]=7"],
            PROBLEM | {"target": 0},
        ),
    ],
)
def test_latex_compiles_and_stays_on_the_page(cli, tmp_path, command, problem):
    assert cli(*command, "--output", tmp_path / "page.tex", stdin=json.dumps(problem)).status < 2
    compiler = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
    done = subprocess.run(compiler, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout
    assert b"Overfull" not in done.stdout


@pytest.mark.parametrize("seed", range(6))
def test_working_to_hand_in_states_every_input_and_names_no_option(cli, seed):
    problem = random_network(seed) | {"temperature": 3}
    page = cli("explain", "--top", 1, "--format", "markdown", stdin=json.dumps(problem)).out
    inputs = page.split("### 1")[0]
    assert re.search("Temperature: 3.*Learning rate", inputs)
    assert re.search("Targets?[:,]|y: target", inputs)
    assert not re.search("--[a-z]", page)


@pytest.mark.parametrize("text", ["1.", "2)", "1. a", "- a", "+", "# a", "===", "> a", "    a"])
def test_a_description_stays_a_paragraph(cli, text):
    problem = json.dumps({"logits": [1, 2], "description": text})
    page = MarkdownIt().render(cli("explain", "--format", "markdown", stdin=problem).out)
    assert page.startswith(f"<p>{html.escape(text.strip())}</p>")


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
    assert repr(result) == str(result)
    assert (
        re.sub(r"!\[.*\n\n", "", result._repr_markdown_())
        == cli("explain", SAMPLE, "--format", "markdown").out
    )
    assert f"{result}\n" == cli("explain", SAMPLE).out


def test_a_total_on_paper_has_no_room_for_tiny_probabilities(cli):
    ran = cli("explain", "--logits", "0 -200 -300", "--top-k", "2", "--round-steps")
    assert ran.status == 0
    assert "0" * 20 not in ran.out


@pytest.mark.parametrize("seed", range(8))
def test_markdown_maths_survives_commonmark(cli, seed):
    page = cli("explain", "--format", "markdown", stdin=json.dumps(random_network(seed))).out
    displays = re.findall(r"(?s)\$\$\n.*?\n\$\$", page)
    rendered = [html.unescape(MarkdownIt().render(display)) for display in displays]
    assert len(displays) > 10
    assert rendered == [f"<p>{display}</p>\n" for display in displays]


def displays(page):
    """Each matrix of a page in Markdown: its rows, by its name."""
    found = re.findall(
        r"(?s)\$\$\n([^$]*?) (?:=|\\approx) \\left\[.*?\}\n(.*?)\n\\end\{array", page
    )
    return {name: [row.count("&") + 1 for row in rows.split("\n")] for name, rows in found}


def test_on_a_page_a_stage_that_is_a_matrix_ends_with_it(cli):
    step = displays(cli(ROOT / "samples" / "two-layers.json", "--format", "markdown").out)
    assert step[r"\partial L / \partial W_1"] == step[r"\text{new } W_1"] == [2, 2]
    assert step[r"\text{new } b_2"] == [3]
    attention = displays(cli(ROOT / "samples" / "attention.json", "--format", "markdown").out)
    assert attention[r"\text{score}"] == attention["A"] == [3, 3, 3]


@pytest.mark.parametrize(
    ("hidden", "h", "b"), [("1 2", [1, 1], [1, 1, 1]), ("1 2; 3 4", [2, 2], [3])]
)
def test_under_cxh_vectors_are_columns_where_the_product_needs_them(cli, hidden, h, b):
    layer = ["--w2", "1 0; 0 1; 1 1", "--b2", "0 1 2", "--layout", "CxH", "--format", "markdown"]
    shown = displays(cli("--hidden", hidden, *layer).out)
    assert (shown["h"], shown["b_2"]) == (h, b)


@pytest.mark.parametrize("options", [["--top", 3], ["--top", 1, "--top-k", 3]])
def test_no_row_stands_for_one_other(cli, options):
    assert "1 other" not in cli(4, 3, 2, 1, *options).out


@pytest.mark.parametrize("path", [None, Path("out.rst")])
def test_an_unknown_format_is_an_error(path):
    with pytest.raises(ValueError, match="cannot be written as rst"):
        Output("rst", path, standalone=False).write_document([])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is missing")
def test_a_long_formula_stays_on_the_page(cli, tmp_path):
    loss = "loss = " + " + ".join(f"tanh(z[0] - {n})" for n in range(1, 9))
    cli(
        "explain",
        2,
        1,
        "--let",
        loss,
        "--let",
        "c_w_2 = 2*z",
        "--gradients",
        "-o",
        tmp_path / "a.tex",
    )
    command = ["pdflatex", "-halt-on-error", "a.tex"]
    assert b"Overfull" not in subprocess.check_output(command, cwd=tmp_path)


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--logits", "0 0; 0 1"], r"probabilities\[1\] | 0.269, 0.731"),
        ([2, 1, 0, "--top-k", 2, "-T", "1 2"], "| 2 | 0 | 0 |"),
        ([" ".join(map(str, range(1000)))], r"| probabilities\[999\] | 0.632 |"),
    ],
)
def test_the_summary_is_a_small_table(cli, flags, said):
    summary = cli("explain", *flags, "--format", "markdown").out.partition("### Inputs")[0]
    assert said in summary
    assert len(summary.splitlines()) < 30


def test_the_inputs_name_every_temperature(cli):
    assert "Temperatures: 1, 0.5 and 2." in cli(2, 1, "-T", "1 0.5 2", "--format", "markdown").out
