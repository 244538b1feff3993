"""The max shift, or a course's route without it."""

import json
import math

import pytest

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
