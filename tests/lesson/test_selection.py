"""Showing what was asked: the way to some answers, one entry's chain, and comparisons."""

import json
import re
import shlex

import numpy as np
import pytest
from scipy.special import softmax
from support import ROOT, SAMPLE, random_attention, random_network

import softmax_cli

TWO_LAYERS = ROOT / "samples" / "two-layers.json"
SQUARE = ["--x", "1 2", "--w", "0.1 0.2; 0.3 0.5"]


@pytest.mark.parametrize(
    ("arguments", "most"),
    [([SAMPLE], 67), ([TWO_LAYERS], 200), ([TWO_LAYERS, "--ask", "grad_W1[1,0]"], 110)],
)
def test_the_working_stays_short(cli, arguments, most):
    assert len(cli("explain", *arguments).out.splitlines()) <= most


def test_no_sentence_is_said_twice(cli):
    sentences = re.findall(r"(?m)^[A-Z].*\.$", cli("explain", TWO_LAYERS).out)
    assert len(sentences) == len(set(sentences)) > 12


def test_it_stops_at_what_is_asked_and_a_flag_adds_to_that(cli):
    asked = cli("explain", TWO_LAYERS, "--ask", "loss=2").out
    assert asked.split()[-3:] == ["loss", "1.878", "2"]
    assert "Gradient" not in asked
    assert "Gradient of W1" in cli("explain", TWO_LAYERS, "--ask", "loss", "--gradients").out
    assert "new_loss" in cli("explain", TWO_LAYERS, "--ask", "loss", "--json").json


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("draw", [random_network, random_attention])
def test_a_traced_entry_uses_only_figures_that_it_has_shown(cli, draw, seed):
    problem, rng = draw(seed), np.random.default_rng(seed)
    worked = softmax_cli.explain(**problem).to_dict()
    name = rng.choice([name for name, each in worked.items() if np.ndim(each) in (1, 2)])
    place = [int(rng.integers(size)) for size in np.shape(worked[name])]
    ask = f"{name}{place}"
    options = ["--ask", ask, "--round-steps", "--digits", 5]
    text = cli("explain", *options, stdin=json.dumps(problem), columns=999).out
    inputs, _, working = text.partition("\n1. ")
    known = {*map(float, re.findall(r"\d+\.?\d*", inputs)), *range(11), 0.1, 0.5}
    known |= set(np.ravel(problem.get("targets", [])))
    for line in re.findall(
        r"(?m)^\S.*? {3,}(\S.*?) [=≈] (?:.* [=≈] )?(-?[\d.]+(?:e-\d+)?)$", working
    ):
        used = re.findall(r"\d+\.\d+(?:e-\d+)?", line[0])
        assert set(map(float, used)) <= known, (ask, line)
        known.add(abs(float(line[1])))
    assert "Answers" in text


def test_a_later_samples_gradient_keeps_the_means_factor(cli):
    logits = ["--logits", "2 1 0.1; 0.5 1.5 -1; 0 0.3 1.2", "--targets", "0 1 0"]
    words = cli("explain", *logits, "--ask", "grad_logits[2,0]").words
    assert "for sample 2" in words
    assert "(0.176 - 1) / 3 ≈ -0.275" in words


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["--logits", "ln(2) 0", "--no-shift"], "e^ln(2) = 2"),
        (["--logits", "1/3 0"], "0.333 - 0.333 = 0"),
        (["--logits", "0.0016 0", "--target", 0], "-ln(0.5004) ≈ 0.692"),
        (["--x", "1 0; 2 1", "--w", "1 2; 0 1", "--target", 0, "--lr", 0.5], "new loss ("),
    ],
)
def test_no_line_looks_wrong(cli, arguments, shown):
    assert shown in cli("explain", *arguments).words


def test_several_temperatures(cli):
    arguments = ["--logits", "2 1 0", "--temperature", "0.5, 1, 2", "--ask", "scaled,p"]
    for each, T in zip(cli("explain", *arguments, "--json").json, (0.5, 1, 2), strict=True):
        assert each["temperature"] == T
        assert each["probabilities"] == pytest.approx(softmax(np.array([2, 1, 0]) / T))
    assert re.search(r"0\.867 █+▉ +0\.665 █+▍ +0\.506 █", cli("explain", *arguments).out)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["explain", "--temperature", "1,5"], "1.5"),
        (["explain", "--temperature", "1 0"], "above 0"),
        (["explain", "--temperature", "1 " * 21], "at most 20"),
        (["check", "--temperature", "1 2", "--answer", "0.5 0.5"], "give one"),
    ],
)
def test_temperatures_that_are_refused(cli, arguments, cause):
    assert cli(*arguments, "--logits", "1 0").refused(cause)


def test_a_square_w_gives_its_other_reading_last(cli):
    last = " ".join(cli("explain", *SQUARE).out.splitlines()[-2:])
    other = cli("explain", *SQUARE, "--layout", "CxH", "--json").json["probabilities"]
    assert "--layout CxH" in last
    assert f"{other[0]:.3f}, {other[1]:.3f}" in last


@pytest.mark.parametrize(
    "arguments",
    [
        [*SQUARE, "--layout", "HxC"],
        [*SQUARE, "--format", "markdown"],
        ["--x", "1 2", "--w", "1 2; 2 5"],
        ["--hidden", "1 2", "--w2", "0.1 0.2; 0.3 0.5"],
    ],
)
def test_but_only_where_it_is_in_doubt(cli, arguments):
    assert "--layout" not in cli("explain", *arguments).out


def test_a_large_jacobian_is_worked_only_where_it_is_shown(cli, monkeypatch):
    from softmax_cli.core.evaluation import Evaluation

    worked, work = [], Evaluation.evaluate
    monkeypatch.setattr(
        Evaluation, "evaluate", lambda self, s: worked.append(s.name) or work(self, s)
    )
    assert "J[" in cli("explain", "--jacobian", stdin=json.dumps({"logits": [*range(1000)]})).out
    assert "jacobian" not in worked


def test_a_long_answer_shows_what_the_working_did(cli):
    logits = ["--logits", " ".join(map(str, range(21))), "--ask", "p"]
    assert re.search(r"Answers.*\[20\] 0\.632 .* 11 others", cli("explain", *logits).words)
    assert "others" not in cli("explain", *logits, "--top", 21).out
    assert "{20}" in cli("practice", *logits, "--format", "markdown").out
    words = cli("explain", *logits[:2], "--ask", "jacobian").words
    assert "Part of jacobian, by class and class: 20 19" in words


def test_temperatures_may_be_repeated_and_an_asked_entry_gets_a_row(cli):
    options = ["--temperature", 1, "--temperature", 2, "--ask", "p[1,0]"]
    assert (
        "probabilities[1,0] 0.047 0.182" in cli("explain", "--logits", "2 1; 0 3", *options).words
    )


def test_a_line_whose_figures_land_on_a_half_shows_another_digit(cli):
    ran = cli("explain", ROOT / "samples" / "two-layers.json", "--ask", "new_b1")
    assert "0.1 - 0.5 × 0.30096 ≈ -0.050" in ran.words


@pytest.mark.parametrize(
    ("flags", "heading", "line"),
    [
        (["--jacobian"], "(δ[i,j] × (Σ other p) - ", "1.000 × (9.36e-14 + 9.36e-14) ≈ 1.87e-13"),
        (["--target", 0], "L = -ln(1 - (Σ other p))", "-ln(1 - (9.36e-14 + 9.36e-14))"),
        (["--target", 0, "--ask", "dz[0]"], "= 1 - (Σ other p) - y", "y is 1 for the target class"),
    ],
)
def test_a_line_in_another_form_has_that_form_as_its_heading(cli, flags, heading, line):
    words = cli("explain", 30, 0, 0, *flags).words
    assert heading in words
    assert line in words


def test_a_trace_says_what_its_letters_are(cli):
    assert (
        "d is the keys' width, 2."
        in cli("explain", ROOT / "samples" / "attention.json", "--ask", "A[1,0]").out
    )
    several = ["--logits", "2 1; 0 1", "--targets", "0 1", "-T", 2, "--ask", "dz[1,0]"]
    words = cli("explain", *several).words
    assert all(each in words for each in ("Here T = 2.", "y is 1 for", "number of samples, 2."))


@pytest.mark.parametrize(
    ("flags", "opening"),
    [
        ("samples/sample.json", "p = softmax(h · W2 + b2)\nSteps 3 to 5 are the softmax."),
        ("2 1 --no-shift -T 2", "p = softmax(z / T)\nSteps 2 and 3 are the softmax."),
        ("samples/animals.json -T 2", "p = softmax((W2 · h + b2) / T)"),
        ("--x '1 2; 3 4' --w '1 0; 0 1; 1 1' --layout CxH", "p = softmax(x · Wᵀ)"),
        ("--x 1 --w '1 0; 0 1' --bias-in-weights first", "p = softmax([1, x] · W)"),
        ("samples/two-layers.json", "h = sigmoid(x · W1 + b1) and p = softmax(h · W2 + b2)"),
        ("samples/attention.json", "A = softmax(Q Kᵀ / √d + M) and output = A V"),
    ],
)
def test_the_working_opens_with_the_whole_in_one_formula(cli, monkeypatch, flags, opening):
    monkeypatch.chdir(ROOT)
    assert opening in cli("explain", *shlex.split(flags)).out.split("Inputs")[0]


@pytest.mark.parametrize(("count", "worked"), [(4, 4), (5, 1)])
def test_a_page_works_each_of_a_few_samples_and_temperatures(cli, count, worked):
    samples = "; ".join(f"0 {n + 1}" for n in range(count))
    page = cli("explain", "--logits", samples, "--format", "markdown").out
    assert sum(f"e^{{-{n + 1}}}" in page for n in range(count)) == worked
    temperatures = [1, 2, 3, 4, 6][:count]
    page = cli("explain", 0, 12, "-T", str(temperatures), "--format", "markdown").out
    assert sum(f"e^{{-{12 // each}}}" in page for each in temperatures) == worked


def test_the_terminal_works_one_sample_and_says_how_to_ask_for_another(cli):
    problem = ["explain", "--logits", "0 1; 0 2"]
    first = cli(*problem).words
    assert "e^-2" not in first
    assert (
        "e^-2"
        in cli(*problem, *shlex.split(first.split("For another, add ")[1].split(". ")[0])).out
    )


@pytest.mark.parametrize(
    ("flags", "keys", "said"),
    [
        ([], ["probabilities", "prediction"], "Prediction: class 0"),
        (["--target", 1], ["probabilities", "prediction", "loss"], "loss 1.145"),
        (["--target", 1, "--ask", "loss"], ["loss"], "answer value ────────────── loss 1.145"),
        (["--jacobian"], ["probabilities", "prediction", "jacobian"], "0.247"),
    ],
)
def test_brief_gives_only_the_results(cli, flags, keys, said):
    ran = cli("explain", SAMPLE, "--brief", *flags)
    assert said in ran.words
    assert "×" not in ran.out
    assert [*cli("explain", SAMPLE, "--brief", "--json", *flags).json] == [*keys, "layout"]


def test_each_temperature_has_its_answers_and_the_picture_says_its_own(cli):
    line = [4, 1, 0.5, "-T", "1 2"]
    assert cli(*line, "--ask", "sum").words.endswith("sum T = 1 1.080 sum T = 2 1.397")
    assert "At T = 1." in cli(*line, "--format", "svg").out


def test_no_answer_reads_below(cli):
    ran = cli(TWO_LAYERS, "--ask", "loss=1", "--ask", "grad_W1=2", "--brief")
    assert "below" not in ran.out
    assert "grad_W1, 2 points 0.301" in ran.words
