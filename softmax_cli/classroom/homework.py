"""A homework is a list of problems, and one problem is a list of one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.document import Document, Section, paragraphs, whose
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import Inexact
from softmax_cli.reading.fields import Fields, named_fields, optional, read_settings, replaced
from softmax_cli.reading.keys import ALL_ARRAYS, OWN_LETTERS, key_named
from softmax_cli.reading.settings import switch
from softmax_cli.text import counted, listed, quoted

S = TypeVar("S")
T = TypeVar("T")
_FOR_EACH_QUESTION = ("digits", "tolerance", "carry_forward", "no_shift", "count_from", "fair")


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


def homework_in(
    written: Fields, flags: Fields, question: int | None = None, file: Path | None = None
) -> Homework:
    """With `question`, only that one, as if it were the file."""
    homework = _numbered(written) if "questions" in written else Homework([written])
    for_all = {key: value for key, value in flags.items() if key in _FOR_EACH_QUESTION}
    if question is None and homework.is_numbered and (own := [*flags.keys() - for_all]):
        raise InputError(
            f"{min(own)} belongs to one question of a homework. Put it in that question."
        )
    if question is not None and not 1 <= question <= len(homework.questions):
        has = counted(len(homework.questions), "question")
        raise InputError(f"there is no question {question}: it has {has}, counted from 1.")
    questions = [
        replaced(each, flags if question in (None, number) else for_all)
        for number, each in enumerate(homework.questions, 1)
    ]
    homework = homework._replace(questions=questions, file=file)
    if question is None:
        return homework
    title = {"title": f"{homework.title}, question {question}"} if homework.title else {}
    picked = title | questions[question - 1]
    return Homework([picked], file=file, picked_from=(homework, question - 1))


def _numbered(file: Fields) -> Homework:
    questions, settings = file["questions"], read_settings(file)
    if stray := file.keys() - {"questions", "title", "description", *_FOR_EACH_QUESTION}:
        raise InputError(
            f"{min(stray)} cannot stand beside questions. Put it in the question that has it."
        )
    if not isinstance(questions, list) or not questions:
        raise InputError("questions: give a list of problems, each with ask.")
    if len(questions) > limits.QUESTIONS:
        raise InputError(f"questions: a homework may have at most {limits.QUESTIONS}.")
    shared = {key: file[key] for key in _FOR_EACH_QUESTION if key in file}
    homework = Homework([], True, settings.get("title", ""), settings.get("description", ""))
    return homework._replace(questions=[shared | q for q in homework.each(_question, questions)])


def _question(value: Any) -> Fields:
    fields = named_fields(value) if isinstance(value, dict) else {}
    if "ask" not in fields:
        raise InputError('it must be a problem that says what it asks for, as in "ask": ["loss"].')
    return fields


class ClassProblem(NamedTuple):
    """A problem as it is set for a class."""

    problem: Problem
    # The keys of the arrays that each student gets their own numbers for.
    vary: tuple[str, ...] = ()
    # Whether those are to be as much work as the written ones. None where the file does not say.
    fair: bool | None = None
    # For each answer, its header in a sheet.
    columns: Mapping[str, str] = {}


def read_class_problem(problem: Problem, fields: Fields) -> ClassProblem:
    vary = optional(fields, "vary", partial(_inputs_to_vary, problem)) or ()
    columns = optional(fields, "columns", _headers) or {}
    return ClassProblem(problem, vary, optional(fields, "fair", switch), columns)


def _inputs_to_vary(problem: Problem, value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise InputError('give a list of inputs, as in ["W2", "b2"].')
    if not problem.is_decimal:
        raise InputError(f"it is for problems of up to {limits.EXACT_PRODUCTS:,} products.")
    offered = [key for key in ALL_ARRAYS if key in problem.arrays]
    offered = [key for key in offered if key != "probabilities"]
    keys = []
    for name in names:
        key = key_named(name) or name
        key = key if key in offered else OWN_LETTERS.get(key, key)
        if key not in offered:
            fix = listed([problem.own_letters.get(each, each) for each in offered], "or")
            raise InputError(
                f"{quoted(name)} cannot be varied. Use {fix or 'logits in its place'}."
            )
        if any(isinstance(number, Inexact) for number in problem.arrays[key].flat):
            raise InputError(f"{name} has a number such as 1/3, with no last decimal to draw to.")
        keys.append(key)
    return tuple(dict.fromkeys(keys))


def _headers(value: Any) -> dict[str, str]:
    if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
        raise InputError('give each answer\'s header, as in {"loss": "Question 2"}.')
    return {str(name): str(header) for name, header in value.items()}
