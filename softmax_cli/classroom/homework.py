"""A homework is a list of problems, and one problem is a list of one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from softmax_cli.document import Document, Section, paragraphs, whose
from softmax_cli.errors import InputError, about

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

    def as_one(
        self, documents: Sequence[Document], student: str | None, said: str = ""
    ) -> Document:
        """The questions' documents, after whose they are and what is `said` of them all."""
        opening = [*paragraphs(self.description), *(b for s in whose(student) for b in s.blocks)]
        opening += paragraphs(said)
        title = Section(self.title, opening, is_major=True, is_title=bool(self.title))
        sections = [title] if self.title or opening else []
        for number, document in enumerate(documents, 1):
            sections += [*self.heading_of(number), *document]
        return sections

    def heading_of(self, number: int) -> list[Section]:
        return [Section(f"Question {number}", [], is_major=True)] if self.is_numbered else []


@contextmanager
def _in_question(number: int) -> Iterator[None]:
    try:
        with about(f"question {number}"):
            yield
    except InputError as error:
        error.advises_keys = True
        raise
