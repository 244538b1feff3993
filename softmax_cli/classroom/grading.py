"""Every student on a sheet, marked."""

import re
from collections import Counter
from functools import cache
from typing import Any, Literal, NamedTuple

from softmax_cli.core.problem import Answer, Problem
from softmax_cli.errors import InputError
from softmax_cli.marking.marker import Marker, Marking
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.tables.sheet import Sheet
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import counted


class Student(NamedTuple):
    line: int
    # One cell for each column of the header.
    cells: list[str]
    marking: Marking | None
    error: str = ""

    @property
    def result(self) -> Literal["passed", "failed", "unreadable"]:
        if self.marking is None:
            return "unreadable"
        return "passed" if self.marking.passed else "failed"

    @property
    def first_wrong(self) -> str:
        return (self.marking and self.marking.first_wrong) or ""

    @property
    def mistake(self) -> str:
        """The id of the likeliest."""
        marks = self.marking.marks.values() if self.marking else ()
        return next((mark.mistakes[0].id for mark in marks if mark.mistakes), "")


class Grades(NamedTuple):
    sheet: Sheet
    students: list[Student]

    @property
    def results(self) -> dict[str, int]:
        counts = Counter(student.result for student in self.students)
        return {result: counts[result] for result in ("passed", "failed", "unreadable")}

    @property
    def mistakes(self) -> dict[str, int]:
        """Commonest first."""
        return dict(Counter(s.mistake for s in self.students if s.mistake).most_common())


def grade_sheet(problem: Problem, sheet: Sheet) -> Grades:
    marker, reader = Marker(problem), AnswerReader(problem)
    width = len(sheet.header)

    # In a real class, many answers are the same to the letter.
    @cache
    def marked(*texts: tuple[str, ...]) -> Marking:
        answers = _answers(
            reader, dict(zip(sheet.answer_columns, texts, strict=True)), sheet.decimal_commas
        )
        return marker.mark(answers, asked=sheet.answer_columns)

    def student(row: Row) -> Student:
        cells = row.cells[:width] + [""] * (width - len(row.cells))
        if any(cell.strip() for cell in row.cells[width:]):
            cells[-1] = ",".join(row.cells[width - 1 :])
            error = (
                f"the row has {counted(len(row.cells), 'cell')}, but the header has {width}. "
                "Put quotes around an answer that has commas."
            )
            return Student(row.line, cells, None, error)
        texts = (tuple(cells[n] for n in columns) for columns in sheet.answer_columns.values())
        try:
            return Student(row.line, cells, marked(*texts))
        except InputError as error:
            return Student(row.line, cells, None, str(error))

    return Grades(sheet, [student(row) for row in sheet.rows])


def _answers(
    reader: AnswerReader, given: dict[str, tuple[str, ...]], decimal_commas: bool
) -> dict[str, Answer]:
    answers = {}
    for stage, cells in given.items():
        # A spreadsheet marks text that begins with a minus by an apostrophe.
        texts = [re.sub("^'(?=[-+])", "", cell.strip()) for cell in cells]
        if any(texts):
            # What there is of an incomplete answer must still be readable.
            answer = _answer(reader, stage, [text or "0" for text in texts], decimal_commas)
            if all(texts):
                answers[stage] = answer
    return answers


def _answer(reader: AnswerReader, stage: str, texts: list[str], decimal_commas: bool) -> Answer:
    def value(cells: list[str]) -> Any:
        return cells if len(cells) > 1 else cells[0]

    if decimal_commas:
        try:
            return reader.read(stage, value([_with_points(text) for text in texts]))
        except InputError:
            # 1,0 may yet be two numbers: the length settles it.
            pass
    return reader.read(stage, value(texts))


def _with_points(text: str) -> str:
    separates = re.search(r"\.|\d,\d+,\d", text)
    return text if separates else re.sub(r"(?<=\d),(?=\d)", ".", text)
