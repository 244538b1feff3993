"""The max shift, or a course's route without it."""

import json
import math

import pytest
from support import SAMPLE, ids

import softmax_cli

UNSHIFTED = {"logits": [1, 2, 3], "no_shift": True}
SUM = sum(map(math.exp, [1, 2, 3]))


def test_the_terminal_says_how_to_leave_the_shift_out_where_that_works(cli):
    assert "--no-shift" in cli(1, 2, 3).out
    for more in (["--format", "markdown"], ["--ask", "max"], ["-T", 0.001], ["--no-shift"]):
        assert "--no-shift" not in cli(1, 2, 3, *more).out


@pytest.mark.parametrize(
    "answers", [{"sum": "30.193"}, {"sum": "1.503"}, {"shifted": "-2 -1 0"}, {"max": "3"}]
)
def test_any_shift_still_passes(answers):
    assert softmax_cli.check(answers, **UNSHIFTED).passed


def test_the_expected_values_follow_the_route():
    stages = softmax_cli.check({"sum": "1"}, **UNSHIFTED, ask=["exp", "sum"]).stages
    assert stages["sum"]["expected"] == pytest.approx(SUM)
    assert sum(stages["exp"]["expected"]) == pytest.approx(SUM)


def test_asking_for_a_part_of_the_shift_keeps_it():
    assert softmax_cli.explain(**UNSHIFTED).max is None
    assert softmax_cli.explain(**UNSHIFTED, ask="max").max == 3


def test_the_quiz_and_the_sheet_follow_it(cli, saved):
    file = saved("q.json", UNSHIFTED)
    quiz = cli("practice", file, stdin="2.718 7.389 20.086\n\n").out
    assert "shift" not in quiz
    assert "2.718 + 7.389 + 20.086" in quiz
    assert "Do not subtract" in cli("practice", file, "--format", "markdown").out


def test_it_moves_no_students_numbers(cli):
    problem = {"scores": [[1, 2], [0, 1]], "vary": ["scores"], "fair": True}
    for id in "abcdef":
        own = ["--for", id, "--json"]
        one, other = (cli(*own, *flag, stdin=json.dumps(problem)) for flag in ([], ["--no-shift"]))
        assert one.json["scores"] == other.json["scores"]


def test_batch_keeps_the_shift(cli, saved):
    assert cli("batch", "--no-shift", stdin="[1, 2]").refused("--no-shift")
    assert cli("batch", saved("q.json", UNSHIFTED), stdin="[1000, 1000]").status == 0


def correction(cli, *arguments):
    return cli("check", *arguments).out.partition("✗ Not passed")[0].rpartition("✗")[2]


@pytest.mark.parametrize(
    ("logits", "answers", "shown", "left_out"),
    [
        ("1 2 3", ["0.167 0.333 0.500"], "e^3 ≈ 20.086", "Max shift"),
        ("1 2 20", ["0.043 0.087 0.870"], "e^20", "Max shift"),
        ("1 2 21", ["0.042 0.083 0.875"], "1  - 21 = -20", "e^21"),
        ("1 2 3", ["shifted=-2 -1 0", "exp=0.010 0.100 1.000"], "e^-2", "Max shift"),
        ("1 2 3", ["exp=0.010 0.100 1.000"], "1 - 3 = -2", "e^3"),
    ],
)
def test_a_correction_takes_the_papers_route(cli, logits, answers, shown, left_out):
    said = correction(cli, logits, *(word for each in answers for word in ("--answer", each)))
    assert shown in said
    assert left_out not in said


def test_a_correction_shows_what_it_uses_unless_the_paper_has_it(cli):
    sigmoid = [SAMPLE, "--answer", "0.900 0.838 0.668"]
    alone = correction(cli, *sigmoid)
    titles = ["Dot products", "Bias add", "Exp\n", "Normalize, done properly", "≈ 16.194"]
    assert sorted(titles, key=alone.index) == titles
    assert "Bias add" not in correction(cli, *sigmoid, "--answer", "z=2.2 1.64 0.7")


def test_only_a_page_goes_on_to_each_answer_that_failed(cli):
    paper = [SAMPLE, "--target", 1, "--answer", "z=0.2 0.14 -0.2", "--ask", "z,loss"]
    assert "loss, in nats" not in cli("check", *paper).out
    assert "loss, in nats, done properly" in cli("check", *paper, "--format", "markdown").out


@pytest.mark.parametrize("logits", [[0, 2], [0, 200]])
def test_a_cause_gives_the_answer(logits):
    """With exp skipped, p is 0 and the loss is infinite."""
    loss = f"{math.log(logits[1]):.4f}"
    named = ids(softmax_cli.check({"loss": loss}, logits=logits, target=0).to_dict())
    assert "exp_skipped" not in named
    assert "raw_denominator" in named


def test_at_most_two_causes_are_told():
    assert len(softmax_cli.check({"loss": "0.693"}, logits=[0, 2], target=0).mistakes) == 2


def test_a_sum_of_ones_own_figures_is_not_cut_off():
    answers = {"exp": "2.72 1.28 1.13", "sum": "5.13"}
    remarks = softmax_cli.check(answers, logits=[4, 1, 0.5], temperature=4).stages["sum"]["remarks"]
    assert remarks == ["Rightly worked from your own rounded figures."]


@pytest.mark.parametrize(("answer", "is_advised"), [("p[1]=0.659", True), ("p[2]=0.659", False)])
def test_an_entry_that_is_right_for_the_class_before(cli, answer, is_advised):
    assert ("--count-from 1" in cli("check", 2, 1, 0.1, "--answer", answer).out) == is_advised


def test_the_hint_for_the_sum_is_about_the_sum(cli):
    ran = cli("practice", 1, 2, "--ask", "sum", stdin="?\n")
    assert "Add up the exponentials." in ran.out
    assert "Divide" not in ran.out


@pytest.mark.parametrize("tokens", [3, 4])
def test_the_query_that_is_worked_has_something_masked(cli, tokens):
    scores = json.dumps([[1] * tokens] * tokens)
    assert "1 + (-inf) = -inf" in cli("--scores", scores, "--mask", "causal").words
