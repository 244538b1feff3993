"""One row of a sheet, marked for every question."""

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from softmax_cli.classroom.cells import entries_in, read_cells
from softmax_cli.classroom.columns import Question, taken_by
from softmax_cli.classroom.other_sheets import (
    FEWEST_QUESTIONS,
    FITS_ANOTHER_SHEET,
    SheetFinder,
    first_varied,
)
from softmax_cli.classroom.record import Record
from softmax_cli.core.problem import Answer, Part
from softmax_cli.errors import InputError
from softmax_cli.marking.key import AnswerKey, OwnKey
from softmax_cli.marking.marker import mark
from softmax_cli.marking.marks import MarkedPaper, Verdict, Withheld
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.table import Row
from softmax_cli.text import counted


class Handout(NamedTuple):
    """What the outputs say of a paper. Each is made only if it is wanted."""

    data: Sequence[dict[str, Any]] = ()
    in_brief: str = ""
    page: str = ""


class Attempt(NamedTuple):
    """The marks alone, since a class's working would fill the memory.

    A student who handed nothing in has no line and no verdicts.
    """

    line: int | None
    id: str
    # One cell for each column of the header.
    cells: list[str]
    # By the answer's name in the homework, as in 2.loss.
    verdicts: Mapping[str, Verdict] = {}
    score: Decimal = Decimal(0)
    passed: bool = False
    first_wrong: str = ""
    error: str = ""
    # The id of each that they made, going by the likeliest cause of each wrong answer.
    mistakes: Sequence[str] = ()
    has_unexplained_error: bool = False
    has_missing_answer: bool = False
    # By the prefix of their question, as are the next.
    passes_first_varied: Mapping[str, bool] = {}
    # The ids of the other sheets that the question fits.
    fits: Mapping[str, list[str]] = {}
    handout: Handout = Handout()

    @property
    def result(self) -> Literal["passed", "failed", "unreadable", "absent"]:
        if not self.verdicts:
            return "absent"
        return "unreadable" if self.error else "passed" if self.passed else "failed"

    @property
    def sheets_fitted_again(self) -> set[str]:
        """Those that several of its questions fit."""
        times = Counter(id for ids in self.fits.values() for id in ids)
        return {id for id in times if times[id] >= FEWEST_QUESTIONS}


# By the prefix of their question.
Papers: TypeAlias = Mapping[str, MarkedPaper]
# A class's answers are often the same to the letter, so this many of the latest are kept.
_MOST_KEPT = 256


def _with_marks(attempt: Attempt, papers: Papers) -> Attempt:
    marks = {
        prefix + part.name: mark
        for prefix, paper in papers.items()
        for part, mark in paper.marks.items()
    }
    # Work that was not asked for costs nothing, even where it cannot be read.
    asked = [
        (prefix, paper.marks[part]) for prefix, paper in papers.items() for part in paper.points
    ]
    errors = (
        (f"question {prefix.rstrip('.')}: " if prefix else "") + mark.error
        for prefix, mark in asked
        if mark.error
    )
    wrong = (
        prefix + paper.first_wrong.name for prefix, paper in papers.items() if paper.first_wrong
    )
    findings = (mark.findings[0] for mark in marks.values() if mark.findings)
    return attempt._replace(
        verdicts={name: mark.verdict for name, mark in marks.items()},
        score=sum((paper.score for paper in papers.values()), Decimal(0)),
        passed=all(paper.passed for paper in papers.values()),
        first_wrong=next(wrong, ""),
        error=" ".join(dict.fromkeys(errors)),
        mistakes=list(dict.fromkeys(cause.id for each in findings for cause in each.causes)),
        has_unexplained_error=any(m.verdict == "wrong" and not m.findings for _, m in asked),
        has_missing_answer=any(mark.verdict == "missing" for _, mark in asked),
    )


class RowMarker:
    def __init__(self, questions: Sequence[Question], width: int, record: Record | None) -> None:
        self._questions, self._width, self._record = questions, width, record
        self._finders = {
            question.prefix: SheetFinder(question, place, record)
            for place, question in enumerate(questions)
            if record and question.assigned.vary
        }
        self._readers = [AnswerReader(question.key.graph) for question in questions]
        self._answer = lru_cache(_MOST_KEPT)(self._read)
        self._shared_paper = lru_cache(_MOST_KEPT)(self._mark)

    def has_answers(self, row: Row) -> bool:
        cells = [row.at(column) for column in taken_by(self._questions)]
        return row.width > self._width or any(any(entries_in(cell)) for cell in cells)

    def marked(self, row: Row, id: str, sheet_id: str) -> tuple[Attempt, Papers]:
        """`sheet_id` is the one that the student's question sheet was made for."""
        cells = row.first(self._width)
        if row.width > self._width:
            cells[-1] = ",".join(row.cells[self._width - 1 :])
        papers = self._papers(row, sheet_id)
        fits = {at: of.sheets_fitted_by(papers[at]) for at, of in self._finders.items()}
        attempt = Attempt(row.line, id, cells, fits={at: ids for at, ids in fits.items() if ids})
        if again := attempt.sheets_fitted_again:
            barred = [prefix for prefix, ids in fits.items() if again.intersection(ids)]
            papers = self._papers(row, sheet_id, barred)
        firsts = {each.prefix: first_varied(papers[each.prefix], each) for each in self._questions}
        passes = {prefix: mark.passes for prefix, mark in firsts.items() if mark}
        return _with_marks(attempt._replace(passes_first_varied=passes), papers), papers

    def _papers(self, row: Row, sheet_id: str, barred: Sequence[str] = ()) -> Papers:
        """Nothing follows through in the questions that are `barred`."""
        papers = {}
        for number, (prefix, assigned, key, columns, _) in enumerate(self._questions):
            if self._record and assigned.vary:
                key = OwnKey(key, self._record.draw_of(sheet_id, number))
            if row.width > self._width:
                errors = dict.fromkeys([*columns, *key.problem.ask], self._too_wide(row))
                papers[prefix] = mark(key, errors)
            else:
                texts = tuple(tuple(map(row.at, each)) for each in columns.values())
                withheld = FITS_ANOTHER_SHEET if prefix in barred else None
                marked = self._mark if assigned.vary else self._shared_paper
                papers[prefix] = marked(number, key, texts, withheld)
        return papers

    def _too_wide(self, row: Row) -> InputError:
        return InputError(
            f"the row has {counted(len(row.cells), 'cell')}, but the header has {self._width}. "
            "Put quotes around an answer that has commas."
        )

    def _mark(
        self,
        number: int,
        key: AnswerKey,
        texts: tuple[tuple[str, ...], ...],
        no_follow_through: Withheld | None,
    ) -> MarkedPaper:
        parts = self._questions[number].columns
        read = {
            part: self._answer(number, part, cells)
            for part, cells in zip(parts, texts, strict=True)
        }
        answers = {part: answer for part, answer in read.items() if answer is not None}
        return mark(key, answers, parts, no_follow_through)

    def _read(self, number: int, part: Part, cells: tuple[str, ...]) -> Answer | InputError | None:
        question = self._questions[number]
        stage, share = question.key.graph[part.stage], question.shares.get(part)
        try:
            return read_cells(self._readers[number], part, stage, cells, share)
        except InputError as error:
            return error
