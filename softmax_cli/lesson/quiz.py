"""What the quiz says."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, get_args

import numpy as np

from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Solution
from softmax_cli.document.blocks import Block, Document, Lines, Section, Words, aside
from softmax_cli.errors import InputError
from softmax_cli.lesson.explanation import worked_stages
from softmax_cli.lesson.feedback import message, remarks
from softmax_cli.lesson.forward import sum_of_exponentials
from softmax_cli.lesson.inputs import inputs
from softmax_cli.lesson.view import View
from softmax_cli.marking.marker import Marking
from softmax_cli.text import listed

Outcome: TypeAlias = Literal["right first time", "right after a hint", "shown"]

QUESTIONS = {
    "dot_products": "The dot products: h times each column of W2",
    "logits": "The logits: add b2",
    "shifted": "The shifted logits: subtract the largest",
    "exp": "The exponentials, to 3 decimals",
    "sum": "Their sum",
    "probabilities": "The probabilities, to 3 decimals",
    "prediction": "The predicted class, counting from 0",
}


def opening(solution: Solution) -> Document:
    how = aside("Put spaces between numbers. An empty line shows the working and moves on.")
    return [Section(solution.problem.title, [how]), inputs(View(solution))]


def question(stage: str) -> Document:
    number = list(QUESTIONS).index(stage) + 1
    return [Section(f"{number}/{len(QUESTIONS)}  {QUESTIONS[stage]}", [])]


def not_understood(problem: Problem, stage: str, error: InputError) -> Document:
    reason = str(error).removeprefix(f"{stage}: ")
    if stage == "prediction":
        # The usual message offers --labels, which the quiz does not take.
        reason = f"give one class, from 0 to {problem.classes - 1}."
    return [Section("", [aside(f"Not counted: {reason}")])]


def response(marking: Marking, stage: str) -> Document:
    """It gives no right value away."""
    mark, problem = marking.marks[stage], marking.solution.problem
    said = list(remarks(marking, stage, hint=True))
    if mark.passes:
        return [Section("", [Words(" ".join(["✓ Right.", *said]), "good")])]
    if mark.mistakes:
        said.insert(0, message(problem, mark.mistakes[0], stage))
    elif mark.wrong.size > 1:
        wrong = [problem.in_words(index) for index in np.flatnonzero(mark.wrong).tolist()]
        said.insert(0, f"Look again at {listed(wrong)}.")
    elif stage == "prediction":
        said.append("It is the class with the largest probability.")
    blocks: list[Block] = [Words("✗ Not yet.", "bad")]
    return [Section("", blocks + ([Words(" ".join(said))] if said else []))]


def working(solution: Solution, stage: str) -> Document:
    view = View(solution)
    if stage == "sum":
        # Its own section would give the probabilities away.
        return [Section("", [Lines("", None, [sum_of_exponentials(view)])])]
    return [section._replace(title="") for section in worked_stages(view, [stage])]


def summary(outcomes: Sequence[Outcome]) -> Document:
    counts = [
        f"{count} {outcome}" for outcome in get_args(Outcome) if (count := outcomes.count(outcome))
    ]
    if len(outcomes) < len(QUESTIONS):
        counts.append(f"{len(QUESTIONS) - len(outcomes)} not reached")
    result = Words(f"Of {len(QUESTIONS)} stages: {listed(counts)}.", "strong")
    return [Section("Summary", [result, Words("To see the whole working:")])]
