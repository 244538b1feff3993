"""The two functions for Python, and what they return.

Each entry point is `calculating`, so that the caller's decimal context is neither used nor changed.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from types import SimpleNamespace
from typing import Any

from softmax_cli.core.evaluation import Method
from softmax_cli.core.problem import Problem
from softmax_cli.document import Document
from softmax_cli.errors import about
from softmax_cli.lesson.explanation import explanation
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.marked import marked
from softmax_cli.lesson.view import PAGE
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marker import mark
from softmax_cli.maths.arithmetic import calculating
from softmax_cli.networks import NETWORKS, solve, stage_names
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.fields import named_fields, of_the_problem
from softmax_cli.reading.papers import named_answers
from softmax_cli.reading.problem import read_problem
from softmax_cli.reading.settings import read_integer
from softmax_cli.render.data import solution_data, strict
from softmax_cli.render.markdown import markdown
from softmax_cli.render.marking_data import marking_data


class Result(SimpleNamespace):
    """The keys of the command's JSON, as attributes. It prints as the command's tables.

    A notebook gets Markdown, since JupyterLab strips the maths from HTML that somebody else made.
    """

    __slots__ = ("_data", "_page", "_screen")

    def __init__(
        self,
        data: dict[str, Any],
        screen: Callable[[], Document],
        page: Callable[[], Document],
        absent: Iterable[str] = (),
    ) -> None:
        super().__init__(**dict.fromkeys(absent) | data)
        self._data, self._screen, self._page = data, screen, page

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON, in plain lists and numbers."""
        return dict(strict(self._data))

    def __bool__(self) -> bool:
        """A check that failed is false."""
        return bool(self._data.get("passed", True))

    def __repr__(self) -> str:
        return str(self)

    @calculating()
    def __str__(self) -> str:
        from softmax_cli.render.terminal import plain_text

        return plain_text(self._screen()).rstrip("\n")

    @calculating()
    def __reduce__(self) -> tuple[Any, ...]:
        documents: tuple[Callable[[], Document], ...]
        documents = partial(tuple, self._screen()), partial(tuple, self._page())
        return type(self), (self._data, *documents, list(vars(self)))

    @calculating()
    def _repr_markdown_(self) -> str:
        return markdown(self._page())


@calculating()
def explain(
    *,
    round_steps: bool = False,
    exact: bool = False,
    gradients: bool = False,
    jacobian: bool = False,
    top: int | None = None,
    sample: int | None = None,
    **problem: Any,
) -> Result:
    """Work a problem, given by the keys of a problem file: `explain(logits=[2, 1, 0.1])`.

    Each stage is an attribute: an array or a number, or None where the problem has no such stage.
    """
    method = Method(round_steps, gradients, ("jacobian",) if jacobian else (), exact)
    solution = solve(_problem(problem, sample), method)
    lesson = partial(explanation, solution, _integer("top", top, 1))
    page = partial(lesson, PAGE, with_picture=True)
    absent = [*chain(*map(stage_names, NETWORKS)), "let", "layout", "labels", "label"]
    return Result(solution_data(solution), lesson, page, absent)


@calculating()
def check(answers: Any, *, hint: bool = False, sample: int | None = None, **problem: Any) -> Result:
    """Mark answers: a mapping of stage names, a paper's text, or the probabilities alone.

    Give numbers as text to keep their precision, since Python drops the zero of 0.50.
    The result has `passed`, `first_wrong`, `mistakes`, `feedback`, `stages` and the score.
    """
    key = AnswerKey(_problem(problem, sample))
    reader = AnswerReader(key.solution.graph)
    marking = mark(key, reader.read_all(named_answers(answers, key.graph)))
    to_user, to_student = Feedback(marking, hint=hint), Feedback(marking, "student", hint=hint)
    return Result(marking_data(to_user), partial(marked, to_user), partial(marked, to_student))


def _problem(keys: dict[str, Any], sample: int | None) -> Problem:
    given = {key: value for key, value in keys.items() if value is not None}
    return read_problem(of_the_problem(named_fields(given)), _integer("sample", sample, 0))


def _integer(name: str, value: Any, least: int) -> int | None:
    with about(name):
        return None if value is None else read_integer(value, least)
