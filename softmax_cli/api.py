"""The two functions for Python, and what they return."""

import io
from numbers import Integral
from types import SimpleNamespace
from typing import Any

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.core.solution import Method, Solution
from softmax_cli.core.steps import STAGES
from softmax_cli.document.blocks import Document
from softmax_cli.errors import InputError, about
from softmax_cli.lesson.explanation import explanation
from softmax_cli.lesson.marked import marked
from softmax_cli.marking.marker import Marker
from softmax_cli.reading.answers import AnswerReader, answers_in
from softmax_cli.reading.fields import named_fields
from softmax_cli.reading.problem import read_problem
from softmax_cli.render.data import solution_data
from softmax_cli.render.markdown import markdown
from softmax_cli.render.marking_data import marking_data


class Result(SimpleNamespace):
    """The keys of the command's JSON, as attributes. It prints as the command's tables, and a
    notebook shows it as Markdown."""

    __slots__ = ("_document",)

    def __init__(self, data: dict[str, Any], document: Document) -> None:
        super().__init__(**data)
        self._document = document

    def __str__(self) -> str:
        from softmax_cli.render.terminal import show

        text = io.StringIO()
        show(self._document, text)
        return text.getvalue().rstrip("\n")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (vars(self), self._document)

    def _repr_markdown_(self) -> str:
        return markdown(self._document)


def explain(
    *,
    digits: int = 3,
    round_steps: bool = False,
    no_shift: bool = False,
    gradients: bool = False,
    top: int | None = None,
    sample: int | None = None,
    **problem: Any,
) -> Result:
    """Work a problem, given by the keys of a problem file: `explain(logits=[2, 1, 0.1])`.

    Each stage is an attribute: an array or a number, or None where the problem has no such stage.
    """
    _require_whole("digits", digits, 0, limits.DIGITS)
    _require_whole("top", 1 if top is None else top, 1)
    method = Method(int(digits), round_steps, not no_shift, gradients)
    solution = Solution(_problem(problem, sample), method)
    absent = dict.fromkeys([*STAGES, "layout", "labels", "label"])
    return Result(absent | solution_data(solution), explanation(solution, top))


def check(answers: Any, *, hint: bool = False, sample: int | None = None, **problem: Any) -> Result:
    """Mark answers: a mapping of stage names, or the probabilities alone.

    Give numbers as text to keep their precision, since Python drops the zero of 0.50.
    The result has `passed`, `first_wrong`, `mistakes`, `feedback` and `stages`.
    """
    worked = _problem(problem, sample)
    with about("answers"):
        named = answers_in(answers if hasattr(answers, "keys") else {"probabilities": answers})
    marking = Marker(worked).mark(AnswerReader(worked).read_all(named))
    return Result(marking_data(marking, hint=hint), marked(marking, hint=hint))


def _problem(keys: dict[str, Any], sample: int | None) -> Problem:
    _require_whole("sample", sample or 0, 0)
    given = {key: value for key, value in keys.items() if value is not None}
    return read_problem(named_fields(given), sample)


def _require_whole(name: str, value: Any, least: int, most: float = float("inf")) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        span = f"from {least} to {most}" if isinstance(most, int) else f"of {least} or more"
        raise InputError(f"{name}: give a whole number {span}.")
