"""A student's whole paper, as text."""

import itertools
import re

import pytest
from support import verdicts

import softmax_cli

PROBLEM = {
    "h": [2, 1],
    "W2": [[0.5, 0.1, -0.4], [-0.2, 0.3, 0.6]],
    "b2": [0, 0.5, 0.1],
    "target": 1,
}
PAPER = """# my working
Wh + b = 0.8 1 -0.1
e^z = 2.226 2.718 0.905
sum = 5.849

(b) softmax(z) = 0.381 0.465 0.155
sum: 1.001
CE = -ln(0.465)
   = 0.766 where y = 1
δ = p - y = 0.381 -0.535 0.155
dW = [0.761 -1.070 0.309
      0.381 -0.535 0.155]
"""
STAGES = ["logits", "exp", "sum", "probabilities", "loss", "grad_logits", "grad_W2"]


@pytest.mark.parametrize("text", [PAPER, "\ufeff" + PAPER.replace("\n", "\r\n")])
def test_a_paper_from_a_file_a_pipe_or_python(cli, saved, text):
    problem, paper = saved("q.json", PROBLEM), saved("mine.txt", text)
    results = [
        cli("check", problem, *words, "--json", stdin=text).json
        for words in ([paper], ["--answers", paper], ["--answers", "-"], ["-"])
    ]
    results.append(softmax_cli.check(PAPER, **PROBLEM).to_dict())
    assert [(each["passed"], list(each["stages"])) for each in results] == [(True, STAGES)] * 5


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("z = 0.8 1 -0.1\ntmp = 3\nL = 0.766", 'line 2: "tmp" is not a known stage'),
        ("z = 0.8 1 -0.1\n\nz1 = 3", "line 3: z1: this stage needs a hidden layer"),
        ("z^2 = 0.64 1 0.01", '"z^2" is not a known stage'),
        ("z = 0.8 1 -0.1, negative loss = 0.766", "negative loss"),
        ("L = 0.766\nloss = 0.9", "may each be the answer"),
    ],
)
def test_what_cannot_be_marked_is_refused(cli, saved, text, cause):
    assert cli("check", saved("q.json", PROBLEM), saved("mine.txt", text)).refused(cause)


@pytest.mark.parametrize(
    "text",
    [
        "a: 0.381\nb: 0.465\nc: 0.155",
        "ans =\n\n  0.381 0.465 0.155",
        "p =\nb: .465\na: .381\nc: .155",
    ],
)
def test_a_file_with_no_other_stage_has_the_probabilities(cli, saved, text):
    problem = saved("q.json", PROBLEM | {"labels": ["a", "b", "c"]})
    assert cli("check", problem, saved("p.txt", text)).status == 0


@pytest.mark.parametrize("gap", [", ", "; ", " ", "\n", ", so ", " and "])
@pytest.mark.parametrize("stray", ["T = 37", "where y = 0", "since p = 0.659", "# p = 1", "x"])
def test_a_stray_never_leaves_a_named_answer_unmarked(gap, stray):
    for order in itertools.permutations(["z=0.8 1 -0.1", "loss=0.917", stray]):
        text = gap.join(order)
        try:
            result = softmax_cli.check(text, **PROBLEM)
        except softmax_cli.InputError:
            continue
        if not re.search("#.*loss", text):
            assert result.stages["loss"]["given"] == 0.917, text
            assert verdicts(vars(result))[-1] == "wrong"


def test_a_comment_keeps_the_names_below_it(cli):
    ran = cli("explain", "--labels", "a,b,c", "--logits", "# mine\nb a c: 2 1 0", "--json")
    assert ran.json["logits"] == [1, 2, 0]


def test_a_failed_check_is_false():
    assert softmax_cli.check("0.731 0.269", logits=[1, 0])
    assert not softmax_cli.check("0.5 0.5", logits=[1, 0])


def test_the_report_fits_a_screen_and_ends_with_the_cause(cli, saved):
    problem = saved("q.json", PROBLEM)
    assert len(cli("check", problem, saved("right.txt", PAPER)).out.splitlines()) <= 12
    wrong = saved("wrong.txt", "z = 0.8 0.5 -0.2\np = 0.474 0.351 0.174")
    assert "b2 is left out" in cli("check", problem, wrong).out.split("Not passed")[1]
    page = cli("check", problem, wrong, "--format", "markdown").out
    logits, probabilities = page.split("### logits")[1].split("### probabilities")
    assert "b2 is left out" in logits
    assert "would pass" not in probabilities


def test_a_formula_gets_no_range_of_15_digits(cli):
    assert not re.search(r"\d{9}", cli("check", 2, 1, 0, "--answer", "p[0]=2/3").out)
