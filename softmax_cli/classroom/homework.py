"""A homework is a list of problems, and one problem is a list of one."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple, TypeVar

from softmax_cli.errors import about

S = TypeVar("S")
T = TypeVar("T")


class Homework(NamedTuple):
    # The values of each, by their keys.
    questions: list[dict[str, Any]]
    # Whether it came as a list of questions, and not as one problem.
    is_numbered: bool = False
    title: str = ""
    description: str = ""

    @property
    def prefixes(self) -> list[str]:
        """What stands before the names of each question's answers, as in 2.loss."""
        return [f"{n}." for n in range(1, len(self.questions) + 1)] if self.is_numbered else [""]

    def each(self, work: Callable[[S], T], items: Sequence[S]) -> list[T]:
        """Work one item for each question. An error says which question it is in."""
        results = []
        for number, item in enumerate(items, 1):
            with about(f"question {number}") if self.is_numbered else nullcontext():
                results.append(work(item))
        return results
