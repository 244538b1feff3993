"""A homework is a list of problems, and one problem is a list of one."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from softmax_cli.errors import InputError, about
from softmax_cli.reading.problem.keys import KEYS, key_named

S = TypeVar("S")
T = TypeVar("T")


class Homework(NamedTuple):
    # The values of each, by their keys.
    questions: list[dict[str, Any]]
    # Whether it came as a list of questions, and not as one problem.
    is_numbered: bool = False
    title: str = ""
    description: str = ""
    # Where it is kept. A pipe is no such place.
    file: Path | None = None
    # For one question that is taken as if it were the file: all of them, and its place from 0.
    picked_from: "tuple[Homework, int] | None" = None

    @property
    def whole(self) -> "Homework":
        return self.picked_from[0] if self.picked_from else self

    @property
    def picked(self) -> Sequence[int]:
        """The places of its questions in the whole."""
        return [self.picked_from[1]] if self.picked_from else range(len(self.questions))

    @property
    def prefixes(self) -> list[str]:
        """What stands before the names of each question's answers, as in 2.loss."""
        return [f"{n}." for n in range(1, len(self.questions) + 1)] if self.is_numbered else [""]

    def each(self, work: Callable[[S], T], items: Sequence[S]) -> list[T]:
        """Work one item for each question. An error says which question it is in."""
        results = []
        for number, item in enumerate(items, 1):
            with _in_question(number) if self.is_numbered else nullcontext():
                results.append(work(item))
        return results


@contextmanager
def _in_question(number: int) -> Iterator[None]:
    try:
        with about(f"question {number}"):
            yield
    except InputError as error:
        error.fault, error.option = _as_keys(error.fault), _as_keys(error.option)
        raise


def _as_keys(advice: str) -> str:
    """A question of a homework takes no flags, so it is advised "target": 0, not --target 0."""

    def as_a_key(found: re.Match[str]) -> str:
        key, value = key_named(found[1]), found[2]
        if key is None or not KEYS[key].flags:
            return found[0]
        if value is None:
            return f'"{key}"'
        return f'"{key}": {value}' if re.fullmatch(r"[\d.]+", value) else f'"{key}": "{value}"'

    return re.sub(
        r"(--[a-z][\w-]*)(?: ([\d.,]*\d|[CH]x[CH]|causal|relu|first|I)\b)?", as_a_key, advice
    )
