"""The laws of marking, on seeded problems of every network."""

import json
import re
from decimal import Decimal

import numpy as np
import pytest
from support import random_attention, random_network

import softmax_cli
from softmax_cli.lesson.formulas import entry_symbol
from softmax_cli.lesson.selection import has_lines
from softmax_cli.lesson.view import View
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marker import mark
from softmax_cli.networks import solve
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.fields import named_fields
from softmax_cli.reading.papers import split
from softmax_cli.reading.problem import read_problem

# These may pass under another shift, or are no figures.
NOT_PROBED = {"shifted", "exp", "sum", "prediction", "layout", "products", "labels", "label"}
SEEDS = [(random_network, seed) for seed in range(24)]
SEEDS += [(random_attention, seed) for seed in range(12)]


def typed(values, digits):
    def text(value):
        return str(
            Decimal(repr(float(value))).quantize(Decimal(1).scaleb(-digits), "ROUND_HALF_UP")
        )

    return np.vectorize(text, otypes=[object])(values).tolist()


def drawn(draw, seed):
    """A problem, its true stages, some stages to probe, and a number of decimals."""
    rng, problem = np.random.default_rng(seed), draw(seed)
    worked = softmax_cli.explain(**problem).to_dict()
    truth = {k: np.array(v).astype(float) for k, v in worked.items() if k not in NOT_PROBED}
    truth = {name: values for name, values in truth.items() if np.isfinite(values).all()}
    return rng, problem, truth, rng.permutation(list(truth))[:3].tolist(), int(rng.integers(2, 5))


@pytest.fixture
def without_diagnosis(monkeypatch):
    """Naming a mistake and redoing it are most of a wrong answer's time, and change no range."""
    monkeypatch.setattr("softmax_cli.lesson.marked.correction", lambda *_: [])
    monkeypatch.setattr("softmax_cli.marking.marker.diagnose", lambda *_: [])
    monkeypatch.setattr("softmax_cli.marking.marks.look_alike", lambda *_: None)


@pytest.mark.usefixtures("without_diagnosis")
@pytest.mark.parametrize("keys", ["digits", "tolerance", "both", "neither"])
@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_an_entry_passes_when_it_lies_in_its_range(draw, seed, keys):
    rng, problem, truth, names, digits = drawn(draw, seed)
    problem |= {"digits": digits} if keys in ("digits", "both") else {}
    problem |= {"tolerance": 0.013} if keys in ("tolerance", "both") else {}
    for name in names:
        for step in (0, 1, -1, 2, -3, 5, -14, 40):
            values = truth[name].copy()
            values.flat[rng.integers(values.size)] += step * 10.0**-digits
            result = softmax_cli.check({name: typed(values, digits)}, **problem)
            stage = result.stages[name]
            low, given, high = (np.array(stage[key]) for key in ("low", "given", "high"))
            is_inside = ((low <= given) & (given <= high)).all()
            is_named = keys == "neither" and "you round" in " ".join(stage["remarks"])
            assert result.passed == (is_inside or is_named)
            assert result.passed or step
            assert (
                np.maximum(truth[name] - low, high - truth[name])
                <= 0.0201 * np.maximum(abs(truth[name]), 1)
            ).all()


WRONG_WAYS = {
    "a slip": lambda truth: typed(truth + 0.377, 3),
    "percentages": lambda truth: typed(truth * 100 + 11, 1),
    "wild": lambda truth: typed(truth * 0 + 4321, 0),
    "coarse": lambda truth: typed(truth - 0.06, 2),
    "formulas": lambda truth: np.char.add(typed(truth + 0.3, 3), "/1.25").tolist(),
}


@pytest.mark.usefixtures("without_diagnosis")
@pytest.mark.parametrize("habit", WRONG_WAYS)
@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_both_ends_of_a_printed_range_pass(passes, draw, seed, habit):
    _, problem, truth, names, _ = drawn(draw, seed)
    problem |= {"learning_rate": 0.01} if "new_W2" in names else {}
    for name in [name for name in names if truth[name].size <= 20]:
        page = softmax_cli.check(
            {name: WRONG_WAYS[habit](truth[name])}, **problem
        )._repr_markdown_()
        ranges = re.findall(
            r"(?m)^\|.*\| \\?(-?\d[-.\de]*)(?: to (\S+))? \|(?: \*\*✗\*\* \||  \|)?$", page
        )
        for ends in zip(*[(low, high or low) for low, high in ranges], strict=True):
            answer = np.reshape(ends, truth[name].shape).tolist()
            assert passes({name: answer}, problem), (name, answer)
        assert len(ranges) == truth[name].size


@pytest.mark.usefixtures("without_diagnosis")
@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_showing_right_working_never_narrows_a_range(draw, seed):
    rng, problem, truth, names, digits = drawn(draw, seed)
    last = max(names, key=list(truth).index)
    answers, low, high = {last: typed(truth[last], digits)}, np.inf, -np.inf
    for name in [last, *rng.permutation(list(truth))[:8].tolist()]:
        answers.setdefault(name, typed(truth[name], int(rng.integers(2, 5))))
        stage = softmax_cli.check(answers, **problem).stages[last]
        assert np.all(stage["low"] <= np.array(low))
        assert np.all(stage["high"] >= np.array(high))
        low, high = stage["low"], stage["high"]


@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_one_paper_gets_the_same_marks_everywhere(cli, saved, draw, seed):
    rng, problem, truth, names, digits = drawn(draw, seed)
    *asked, support = names
    problem |= {"digits": digits, "ask": dict.fromkeys(asked, 2), "carry_forward": 0.5}
    slips = {name: rng.choice([0, 0, 0.0007, 0.3]) for name in names}
    answers = {name: str(np.round(truth[name] + slips[name], digits).tolist()) for name in names}
    if seed % 4 == 0:
        del answers[asked[0]]
    file, marks = saved("p.json", problem), softmax_cli.check(answers, **problem).to_dict()
    checked = cli("check", file, "--answers", saved("a.json", answers), "--json").json
    cells = ",".join(json.dumps(answers.get(name, "")) for name in names)
    (graded,) = cli("grade", file, saved("s.csv", f"{','.join(names)}\n{cells}"), "--json").json[
        "students"
    ]
    assert checked == marks
    for key in ("passed", "score", "max_score", "first_wrong"):
        assert graded[key] == marks[key]
    for name, stage in marks["stages"].items():
        assert {
            k: graded["stages"][name][k] for k in ("verdict", "low", "high")
        }.items() <= stage.items()
    alone = softmax_cli.check({support: answers[support]}, **problem | {"ask": [support]})
    assert (
        "✓ Right" in cli("practice", file, "--ask", support, stdin=answers[support]).out
    ) == alone.passed


def worked_from(problem, digits=3):
    worked = softmax_cli.explain(**problem).to_dict()
    stages = {k: np.array(v).astype(float) for k, v in worked.items() if k not in NOT_PROBED}
    return {k: typed(v, digits) for k, v in stages.items() if np.isfinite(v).all()}


def with_other_numbers(rng, problem, keys):
    shifts = {key: rng.choice([-1, 1], np.shape(problem[key])) for key in keys}
    sizes = {key: rng.uniform(0.4, 1.2, np.shape(problem[key])) for key in keys}
    return problem | {k: (problem[k] + shifts[k] * sizes[k]).round(2).tolist() for k in keys}


def inputs_of(problem):
    return [key for key in problem if re.fullmatch("x|scores|[QKV]|[Wb][12QKV]", key)]


@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_a_paper_with_a_wrong_answer_never_has_full_marks(draw, seed):
    rng, problem = np.random.default_rng(seed), draw(seed)
    paper = worked_from(with_other_numbers(rng, problem, inputs_of(problem)[:1]))
    shown = rng.permutation(list(paper))[:6].tolist()
    asked = sorted(shown, key=list(paper).index)[-2:]
    result = softmax_cli.check({name: paper[name] for name in shown}, **problem, ask=asked)
    assert (result.score == result.max_score) == result.passed


@pytest.mark.parametrize(("draw", "seed"), SEEDS)
def test_an_entrys_printed_name_is_an_answers_name(draw, seed):
    problem = draw(seed)
    shares = softmax_cli.explain(**problem).to_dict()
    shares = np.array(shares.get("attention") or shares["probabilities"])
    count = shares.shape[0 if problem.get("by_column") else -1]
    labels = [["1", "2", "3", "4"], ["3", "0", "2", "1"], ["a", "0", "b", "1"], list("wxyz")][
        seed % 4
    ]
    problem |= {"labels": labels[:count], "digits": 4}
    if "targets" in problem:
        problem["ask"] = ["entropy", "grad_W2", "new_loss"]
    view = View(solve(read_problem(named_fields(problem))))
    answers = [
        f"{entry_symbol(stage, place).plain}={view.figure(stage, *place).text}"
        for stage in view.solution.stages
        # A line for one number goes by its stage's name, which a lone H is not.
        if stage.wording.topic and has_lines(stage) and (stage.size > 1 or stage.name != "entropy")
        for place in list(np.ndindex(stage.shape))[-2:]
    ]
    reader, key = AnswerReader(view.graph), AnswerKey(view.problem)
    for answer in answers:
        marks = mark(key, reader.read_all(split(answer, key.graph))).marks.values()
        assert {each.verdict for each in marks if each.response} == {"correct"}, answer
