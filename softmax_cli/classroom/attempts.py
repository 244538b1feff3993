"""One row of a sheet, marked for every question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

from softmax_cli.classroom.cells import entries_in, read_cells
from softmax_cli.classroom.columns import Question, taken_by
from softmax_cli.classroom.other_sheets import FEWEST_QUESTIONS, FITS_ANOTHER_SHEET, SheetFinder
from softmax_cli.classroom.record import Record
from softmax_cli.core.problem import Answer, Part
from softmax_cli.errors import InputError
from softmax_cli.marking.key import AnswerKey, OwnKey
from softmax_cli.marking.marker import mark
from softmax_cli.marking.marks import Mark, MarkedPaper, Withheld
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.table import Row
from softmax_cli.text import counted


class Attempt(NamedTuple):
    """A student who handed nothing in has no line and no markings."""

    line: int | None
    id: str
    # One cell for each column of the header.
    cells: list[str]
    # By the prefix of their question.
    markings: dict[str, MarkedPaper]
    # By the same: the ids of the other sheets that the question fits.
    fits: Mapping[str, list[str]] = {}

    @property
    def marks(self) -> dict[str, Mark]:
        markings = self.markings.items()
        return {at + part.name: m for at, each in markings for part, m in each.marks.items()}

    @property
    def error(self) -> str:
        """Work that was not asked for costs nothing, even where it cannot be read."""
        errors = (
            (f"question {prefix.rstrip('.')}: " if prefix else "") + marking.marks[part].error
            for prefix, marking in self.markings.items()
            for part in marking.points
            if marking.marks[part].error
        )
        return " ".join(dict.fromkeys(errors))

    @property
    def passed(self) -> bool:
        return bool(self.markings) and all(each.passed for each in self.markings.values())

    @property
    def result(self) -> Literal["passed", "failed", "unreadable", "absent"]:
        if not self.markings:
            return "absent"
        return "unreadable" if self.error else "passed" if self.passed else "failed"

    @property
    def score(self) -> Decimal:
        return sum((each.score for each in self.markings.values()), Decimal(0))

    @property
    def sheets_fitted_again(self) -> set[str]:
        """Those that several of its questions fit."""
        times = Counter(id for ids in self.fits.values() for id in ids)
        return {id for id in times if times[id] >= FEWEST_QUESTIONS}

    @property
    def first_wrong(self) -> str:
        firsts = ((prefix, each.first_wrong) for prefix, each in self.markings.items())
        return next((prefix + part.name for prefix, part in firsts if part), "")

    @property
    def mistakes(self) -> list[str]:
        """The id of each that they made, going by the likeliest cause of each wrong answer."""
        findings = (mark.findings[0] for mark in self.marks.values() if mark.findings)
        return list(dict.fromkeys(cause.id for finding in findings for cause in finding.causes))


class RowMarker:
    """In a real class many answers are the same to the letter, so each is worked on only once."""

    def __init__(self, questions: Sequence[Question], width: int, record: Record | None) -> None:
        self._questions, self._width, self._record = questions, width, record
        self._finders = {
            question.prefix: SheetFinder(question, place, record)
            for place, question in enumerate(questions)
            if record and question.assigned.vary
        }
        self._readers = [AnswerReader(question.key.graph) for question in questions]
        self._answer, self._key = cache(self._read), cache(self._own_key)
        self._marking = cache(self._mark)

    def has_answers(self, row: Row) -> bool:
        cells = [row.at(column) for column in taken_by(self._questions)]
        return row.width > self._width or any(any(entries_in(cell)) for cell in cells)

    def marked(self, row: Row, id: str, sheet_id: str) -> Attempt:
        """`sheet_id` is the one that the student's question sheet was made for."""
        attempt = self._attempt(row, id, sheet_id)
        fits = {at: of.sheets_fitted_by(attempt.markings[at]) for at, of in self._finders.items()}
        attempt = attempt._replace(fits={at: ids for at, ids in fits.items() if ids})
        if again := attempt.sheets_fitted_again:
            barred = [prefix for prefix, ids in fits.items() if again.intersection(ids)]
            return self._attempt(row, id, sheet_id, barred)._replace(fits=attempt.fits)
        return attempt

    def _attempt(self, row: Row, id: str, sheet_id: str, barred: Sequence[str] = ()) -> Attempt:
        """Nothing follows through in the questions that are `barred`."""
        cells, markings = row.first(self._width), {}
        for number, (prefix, assigned, key, columns) in enumerate(self._questions):
            whose = sheet_id if assigned.vary else None
            if row.width > self._width:
                cells[-1] = ",".join(row.cells[self._width - 1 :])
                errors = dict.fromkeys([*columns, *key.problem.ask], self._too_wide(row))
                markings[prefix] = mark(self._key(number, whose), errors)
            else:
                texts = tuple(tuple(cells[n] for n in each) for each in columns.values())
                withheld = FITS_ANOTHER_SHEET if prefix in barred else None
                markings[prefix] = self._marking(number, whose, texts, withheld)
        return Attempt(row.line, id, cells, markings)

    def _too_wide(self, row: Row) -> InputError:
        return InputError(
            f"the row has {counted(len(row.cells), 'cell')}, but the header has {self._width}. "
            "Put quotes around an answer that has commas."
        )

    def _own_key(self, number: int, whose: str | None) -> AnswerKey:
        key = self._questions[number].key
        if whose is None or self._record is None:
            return key
        return OwnKey(key, self._record.draw_of(whose, number))

    def _mark(
        self,
        number: int,
        whose: str | None,
        texts: tuple[tuple[str, ...], ...],
        no_follow_through: Withheld | None,
    ) -> MarkedPaper:
        parts = self._questions[number].columns
        read = {
            part: self._answer(number, part, cells)
            for part, cells in zip(parts, texts, strict=True)
        }
        answers = {part: answer for part, answer in read.items() if answer is not None}
        return mark(self._key(number, whose), answers, parts, no_follow_through)

    def _read(self, number: int, part: Part, cells: tuple[str, ...]) -> Answer | InputError | None:
        stage = self._questions[number].key.graph[part.stage]
        try:
            return read_cells(self._readers[number], part, stage, cells)
        except InputError as error:
            return error
