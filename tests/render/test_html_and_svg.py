"""The web page and the picture. test_in_a_browser.py has how they look."""

import json
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ATTENTION, PROBLEM, ROOT, SAMPLE, random_attention, random_network

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = ["<script>alert(1)</script>", '"><img src=x>', r"\text{<b>x</b>} & \x00\uffff"]


@pytest.fixture
def drawn(cli):
    def run(problem, *flags):
        ran = cli("explain", "--format", "svg", *flags, stdin=json.dumps(problem))
        return ElementTree.fromstring(ran.out)

    return run


def words_in(picture):
    return [each.text for each in picture.iter(f"{SVG}text")]


def weights_in(picture):
    """Each line's thickness, with its sign. The last two are the legend's."""
    signs = {"positive": 1, "negative": -1}
    lines = [each for each in picture.iter(f"{SVG}path") if each.get("class") in signs]
    return [signs[each.get("class")] * float(each.get("stroke-width")) for each in lines[:-2]]


def test_the_picture_has_the_figures_of_the_diagram(drawn):
    picture = drawn(PROBLEM)
    stages = (
        "0.8 0.2 0  0.2 0.14 −0.2  2.2 1.64 0.7  0 −0.56 −1.5  1 0.571 0.223  0.557 0.318 0.124"
    )
    assert [each for each in words_in(picture) if re.fullmatch(r"−?[\d.]+", each)] == stages.split()
    assert "0.557, 0.318 and 0.124" in picture.find(f"{SVG}desc").text
    weights, lines = np.ravel(PROBLEM["W2"]), np.array(weights_in(picture))
    assert (np.sign(lines) == np.sign(weights)).all()
    assert (np.argsort(abs(lines), kind="stable") == np.argsort(abs(weights), kind="stable")).all()


@pytest.mark.parametrize(
    ("problem", "shown", "left_out"),
    [
        ({"logits": [2, 1]}, "Max shift", "Dot products"),
        ({"probabilities": [0.7, 0.3]}, "0.7", "softmax"),
        ({"logits": [[2, 1], [7, 9]]}, "For sample 0, of 2.", "9"),
        (PROBLEM | {"ask": ["logits"]}, "1.64", "0.557"),
        (PROBLEM | {"ask": ["z[1]"]}, "1.64", "2.2"),
        ({"x": [2], "W": [[0.5, 0], [1, 3]], "bias_in_weights": "first"}, "+ 0.5", "Bias add"),
        ({"logits": list(range(1000))}, "990 others", "class 0"),
        (ATTENTION, "0.966", "1.791"),
        (ATTENTION | {"ask": ["scores"]}, "1.75", "0.966"),
    ],
)
def test_it_shows_what_the_working_does(drawn, problem, shown, left_out):
    words = words_in(drawn(problem))
    assert shown in words
    assert left_out not in words


@pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="librsvg is missing")
@pytest.mark.parametrize("problem", [PROBLEM, ATTENTION])
def test_it_has_its_colours_outside_a_browser(cli, problem):
    picture = cli("explain", "--format", "svg", stdin=json.dumps(problem)).out
    drawn = subprocess.check_output(["rsvg-convert", "-f", "svg"], input=picture, encoding="utf-8")
    shares = re.findall(r"fill\W+rgb\(([\d.]+)%, ?([\d.]+)%, ?([\d.]+)%\)", drawn)
    colours = {bytes(round(float(each) * 2.55) for each in colour).hex() for colour in shares}
    assert {"ffffff", "1b2230", "2563d4"} <= colours
    assert "000000" not in colours


@pytest.mark.parametrize(("units", "lines"), [(8, 80), (9, 0), (40, 0)])
def test_it_leaves_out_a_tangle(drawn, units, lines):
    assert len(weights_in(drawn({"h": [1] * units, "W2": [[1] * 10] * units}))) == lines


@pytest.mark.parametrize("draw", [random_network, random_attention])
@pytest.mark.parametrize("seed", range(8))
def test_a_page_is_one_file_with_all_its_maths_set(cli, draw, seed):
    page = cli("explain", "--format", "html", stdin=json.dumps(draw(seed))).out
    assert not re.search(r"<script|<link|src=|href=|url\(|@import|https?:", page)
    assert "\\" not in page
    for element in re.findall(r"(?s)<math>.*?</math>|<svg.*?</svg>", page):
        ElementTree.fromstring(element)


@pytest.mark.parametrize(
    "line",
    [
        "10 0 -1 -T 0.5 --jacobian",
        "--x 9 --w1 1 --activation tanh --w2 1,-1 --target 0 --gradients",
    ],
)
def test_a_line_never_breaks_inside_a_fraction(cli, line):
    page, tex = (cli(*line.split(), "--format", name).out for name in ("html", "latex"))
    assert not re.search(">[{}]<", page)
    assert page.count("<mfrac") == tex.count(r"\frac") > 0


@pytest.mark.parametrize(
    "command",
    [
        ["explain", "--gradients"],
        ["explain", "--ask", "p[1]"],
        ["check", "--answer", "0.383 0.361 0.257"],
        ["practice", "-"],
    ],
)
def test_users_text_stays_text(cli, drawn, command):
    problem = PROBLEM | {
        "labels": HOSTILE,
        "target": 0,
        "title": HOSTILE[0],
        "description": HOSTILE[1],
    }
    page = cli(*command, "--format", "html", stdin=json.dumps(problem)).out
    assert not re.search("<script|<img|<b>", page)
    assert "&lt;script&gt;alert(1)" in page
    assert ("<svg" in page) == (command[0] == "explain")
    assert HOSTILE[0] in words_in(drawn(problem))
    assert HOSTILE[1] in words_in(drawn(ATTENTION | {"labels": HOSTILE}))


@pytest.mark.parametrize(
    ("format", "opening"), [("html", "<!DOCTYPE"), ("latex", r"\documentclass")]
)
def test_sheets_and_feedback_as_pages(cli, tmp_path, format, opening):
    homework, roster = (ROOT / "samples" / name for name in ("homework-4.json", "gradebook.csv"))
    by_mail = ["--student", "Email", "--roster", roster]
    cli("practice", homework, *by_mail, "--format", format, "-o", tmp_path / "sheets")
    grade = [
        "grade",
        homework,
        homework.with_name("form-4.csv"),
        *by_mail,
        "--feedback-format",
        format,
    ]
    assert cli(*grade, "--feedback", tmp_path / "sheets").refused("question sheet")
    assert cli(*grade, "--feedback", tmp_path / "pages").status == 0
    pages = [path.read_text("utf-8") for path in tmp_path.glob("*/*")]
    assert [page.startswith(opening) for page in pages] == [True] * 5


def test_what_cannot_be_drawn_is_refused(cli):
    assert cli("check", SAMPLE, 0.5, 0.3, 0.2, "--format", "svg").refused("not offered")
    assert cli("explain", ROOT / "samples" / "homework-4.json", "--format", "svg").refused(
        "--question"
    )


def test_nothing_of_it_is_loaded_until_a_page_is_asked_for():
    command = [sys.executable, "-X", "importtime", "-m", "softmax_cli", SAMPLE]
    loaded = subprocess.run(command, capture_output=True, text=True).stderr
    assert "softmax_cli.render.terminal" in loaded
    assert not re.search(r"mathml|render\.(html|svg)|lesson\.picture", loaded)
