"""Made-up problems, the question to hand out, and the quiz."""

import json
import re
from itertools import combinations

import numpy as np
import pytest
from support import ROOT, SAMPLE, common_mistakes, random_network

import softmax_cli

TWO_LAYERS = ROOT / "samples" / "two-layers.json"


def test_a_seed_always_gives_the_same_problem(cli):
    assert cli("practice", "--seed", 7, "--json").json == {
        "title": "Practice problem, seed 7",
        "hidden": [0.4, 0.0, 1.0],
        "W2": [[0.5, 0.1, 0.7], [-0.3, 0.5, -0.8], [-0.3, -0.5, 0.7]],
        "b2": [0.9, -0.4, 0.2],
    }


@pytest.mark.parametrize("seed", range(12))
def test_practice_problems_tell_mistakes_apart(cli, seed):
    sizes = ["--hidden-size", 2 + seed % 3, "--classes", 3 + seed % 2]
    problem = cli("practice", "--seed", seed, *sizes, "--json").json
    numbers = np.concatenate([np.ravel(problem[key]) for key in ("hidden", "W2", "b2")])
    assert (numbers == numbers.round(1)).all()
    assert min(problem["hidden"]) >= 0
    pairs = combinations(common_mistakes(problem).values(), 2)
    assert all(np.abs(one - other).max() >= 0.02 for one, other in pairs)


def test_the_quiz(cli):
    right = softmax_cli.explain(**cli("practice", "--seed", 7, "--json").json)
    dots, logits = (json.dumps(stage.tolist()) for stage in (right.dot_products, right.logits))
    typed = ["oops", dots, dots, logits, "", "", "", str(right.probabilities.round(3)), "1", "2"]
    ran = cli("practice", "--seed", 7, stdin="\n".join(typed) + "\n")
    assert ran.status == 0
    assert "Not counted" in ran.out
    assert "b2 is left out" in ran.words
    assert "2 right first time, 2 right after a hint and 3 shown" in ran.words
    assert "softmax-cli practice --seed 7 --json | softmax-cli explain -" in ran.out


def test_the_quiz_ends_cleanly_with_its_input(cli):
    ran = cli("practice")
    assert ran.status == 0
    assert ran.err == ""
    assert "7 not done" in ran.out


def test_hints_grow_and_q_ends(cli):
    typed = ["2.2 1.7 0.7", "2.2 1.8 0.7", "?", "?", "q"]
    said = cli("practice", SAMPLE, "--ask", "z", stdin="\n".join(typed)).out.split("> \n")[1:]
    wanted = [
        "Look again at class 1.",
        "z = d + b2",
        "0.14 + 1.5 = 1.64",
        "no more hints",
        "1 not done",
    ]
    assert [words in reply for words, reply in zip(wanted, said, strict=True)] == [True] * 5
    assert "1.64" not in "".join(said[:2])


def test_the_shift_is_optional(cli):
    typed = [
        "0.2 0.14 -0.2",
        "2.2 1.64 0.7",
        "9.025 5.155 2.014",
        "16.194",
        "0.557 0.318 0.124",
        "0",
    ]
    assert "6 right first time and 1 skipped" in cli("practice", SAMPLE, stdin="\n".join(typed)).out


def test_ctrl_c_ends_with_the_summary(cli, monkeypatch, capsys):
    def interrupted(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cli("practice", "--seed", 7)
    assert "7 not done" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(12))
def test_a_quiz_through_the_step(cli, saved, seed):
    """Once with the right answers, and once with every hint and no answer."""
    problem = saved("p.json", random_network(seed))
    page = cli("practice", problem, stdin="oops\n?\n?\n?\n\n" * 30).out
    assert not re.search("--[a-z]", page)
    question = cli("practice", problem, "--format", "markdown").out.replace("\\", "")
    worked = cli("explain", problem, "--json").json
    asked = [name for name in worked if re.search(rf"\b{name}\b", question.split("### Find")[1])]
    assert {name for name in worked if name.startswith("new_")} <= set(asked)
    typed = "".join(f"{np.round(worked[name], 4).tolist()}\n" for name in asked)
    ran = cli("practice", problem, "--ask", ",".join(asked), stdin=typed)
    assert asked[-1] == "new_loss"
    assert f"{len(asked)} right first time." in ran.out


@pytest.mark.parametrize("through", ["loss", "gradients", "update"])
def test_going_further_keeps_a_seeds_numbers(cli, through):
    plain, further = (
        cli("practice", "--seed", 7, "--json", *o).json for o in ([], ["--through", through])
    )
    assert further == further | plain
    last = {"loss": "loss", "gradients": "grad_W2", "update": "new_loss"}[through]
    assert last in cli("explain", "--json", stdin=json.dumps(further)).json


def test_a_question_states_everything_and_gives_nothing_away(cli):
    options = ["--ask", "p[dog]=2", "--ask", "new_W1=1.5", "--temperature", 2, "--digits", 4]
    page = cli("practice", TWO_LAYERS, *options, "--format", "markdown").words.replace("\\", "")
    stated = [
        "sigmoid",
        "Temperature: 2",
        "Target: bird",
        "rate: 0.5",
        "4 decimals",
        "3.5 points",
        "for dog",
    ]
    assert [words for words in stated if words not in page] == []
    assert not re.search(r"\d\.\d\d|--[a-z]", page)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([SAMPLE, "--through", "loss"], "--target"),
        ([SAMPLE, "--through", "update", "--target", 0], "--lr"),
        ([SAMPLE, "--seed", 1], "made-up"),
        (["-"], "name a problem file"),
    ],
)
def test_bad_requests(cli, options, cause):
    assert cli("practice", *options).refused(cause)


def test_a_class_called_q_can_be_answered(cli):
    problem = ["--logits", "1 2 0", "--labels", "p,q,r"]
    assert "1 right first time" in cli("practice", *problem, "--ask", "prediction", stdin="q\n").out


def test_the_worked_hint_is_for_the_entry_that_is_asked(cli):
    problem = ["--logits", "0 1 0", "--labels", "cat,dog,bird", "--ask", "p[dog]"]
    assert "0.576" in cli("practice", *problem, stdin="?\n?\n?\n").out


@pytest.mark.parametrize(
    "typed",
    ["1 2\n3 4\n", "[[1, 2],\n [3, 4]]\n", "1 2;\n3 4\n", "1 2\n\n1 2; 3 4\n", "one\n1 2\n3 4\n"],
)
def test_a_matrix_may_be_typed_a_row_to_a_line(cli, typed):
    ran = cli("practice", "--x", "1 0; 0 1", "--w", "1 2; 3 4", "--ask", "logits", stdin=typed)
    assert "1 right first time" in ran.out


@pytest.fixture
def sheet(cli):
    return lambda problem: cli("practice", "-", "--format", "markdown", stdin=json.dumps(problem))


def test_a_question_sheet_rounds_no_input(sheet):
    page = sheet({"logits": "1/3 -sqrt(2) ln(3) 0.12345678901234567", "temperature": "2/3"}).out
    for figure in ("{1/3}", r"{-\sqrt{2}}", r"{\ln(3)}", "0.12345678901234567", "Temperature: 2/3"):
        assert figure in page


def test_a_question_sheet_has_every_target_and_label_or_is_refused(sheet):
    labels = [f"c{n}x" for n in range(30)]
    page = sheet({"logits": np.eye(30).tolist(), "labels": labels, "targets": labels}).out
    assert [page.count(label) for label in labels] == [2] * 30
    assert sheet({"logits": list(range(101))}).refused("too large for a question sheet")


@pytest.mark.parametrize(
    ("problem", "said", "unsaid"),
    [
        ({"target": 0, "ask": ["grad_logits"]}, "L is the cross-entropy", "points"),
        ({"top_p": 0.8, "ask": ["filtered"]}, "total reaches 0.8", "op-k"),
        ({"top_k": 2, "ask": {"filtered": 2}}, "| a | the probabilities after the cut", "op-p"),
        ({"ask": ["p=1"]}, "In all: 1 point.", "cross-entropy"),
    ],
)
def test_a_question_sheet_says_what_its_answers_rest_on(sheet, problem, said, unsaid):
    page = sheet({"logits": [1, 2, 3]} | problem).out
    assert said in page
    assert unsaid not in page
    assert page.count("Type a vector") == 1


MATRIX = ["--hidden", "1 2", "--w2", "0 0; 0 0", "--target", 0]


def test_a_hint_and_q_work_in_the_middle_of_a_matrix(cli):
    ran = cli("practice", *MATRIX, "--ask", "dW2", stdin="-0.5 0.5\n?\n-1 1\n")
    assert "1 right after a hint" in ran.words
    assert "1 not done" in cli("practice", *MATRIX, "--ask", "dW2", stdin="-0.5 0.5\nq\n").words


def test_one_wrong_entry_can_be_retyped_alone(cli):
    ran = cli("practice", *MATRIX, "--ask", "dW2", stdin="-0.5 0.5; -1.3 1\n-1\n")
    assert "Only ∂L/∂W2[1,0] is wrong" in ran.words
    assert "✓ Right" in ran.out


def test_no_question_only_repeats_an_answer(cli):
    out = cli("practice", *MATRIX, "--b2", 0, "--through", "gradients", stdin="\n" * 20).out
    assert "The gradient of the logits" in out
    assert "The gradient of b2" not in out
