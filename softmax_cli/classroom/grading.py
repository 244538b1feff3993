"""Every student on a sheet, marked."""

import re
from collections import Counter
from functools import cache
from typing import Literal, NamedTuple

from softmax_cli.classroom.cells import read_cells
from softmax_cli.classroom.columns import Columns
from softmax_cli.classroom.headings import column_of
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.core.problem import Answer, Part
from softmax_cli.errors import InputError
from softmax_cli.marking.key import Key
from softmax_cli.marking.marker import mark
from softmax_cli.marking.marks import Marking
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import counted

_IDENTIFIES = re.compile(r"(?i)mail|user ?name|login|(\b|_|net)s?id\b|student ?(id|number|no\b)")
# The same for everyone in a section or a course.
_SHARED_ID = re.compile(r"(?i)section|course|group|quiz|assignment|class")


class Student(NamedTuple):
    line: int
    # One cell for each column of the header.
    cells: list[str]
    marking: Marking

    @property
    def error(self) -> str:
        return " ".join(dict.fromkeys(m.error for m in self.marking.marks.values() if m.error))

    @property
    def result(self) -> Literal["passed", "failed", "unreadable"]:
        return "unreadable" if self.error else "passed" if self.marking.passed else "failed"

    @property
    def first_wrong(self) -> str:
        part = self.marking.first_wrong
        return part.name if part else ""

    @property
    def mistakes(self) -> list[str]:
        """The id of each that they made, going by the likeliest cause of each wrong answer."""
        causes = (mark.findings[0] for mark in self.marking.marks.values() if mark.findings)
        return list(dict.fromkeys(cause.id for finding in causes for cause in finding.causes))


class Grades(NamedTuple):
    sheet: Sheet
    columns: Columns
    students: list[Student]

    @property
    def carried(self) -> list[int]:
        taken = {column for columns in self.columns.marked.values() for column in columns}
        return [column for column in range(len(self.sheet.header)) if column not in taken]

    @property
    def results(self) -> dict[str, int]:
        counts = Counter(student.result for student in self.students)
        return {result: counts[result] for result in ("passed", "failed", "unreadable")}

    @property
    def mistakes(self) -> dict[str, int]:
        """Commonest first."""
        return dict(Counter(id for s in self.students for id in s.mistakes).most_common())

    def verdicts(self, part: Part) -> Counter[str]:
        return Counter(
            s.marking.marks[part].verdict for s in self.students if part in s.marking.marks
        )

    def repeats(self) -> dict[int, list[str]]:
        """For each column of ids or e-mail addresses, those that several rows have."""
        repeats = {}
        for column in self.carried:
            counts = Counter(_identity(student, column) for student in self.students)
            heading = self.sheet.header[column]
            is_id = _IDENTIFIES.search(heading) and not _SHARED_ID.search(heading)
            repeated = [
                name
                for name, count in counts.items()
                if count > 1 and isinstance(name, str)
                if is_id or re.fullmatch(r"\S+@\S+", name)
            ]
            if repeated:
                repeats[column] = repeated
        return repeats


def grade_sheet(key: Key, sheet: Sheet, columns: Columns, by_student: str | None) -> Grades:
    """`by_student` is the header that says whose attempt each row is."""
    reader, width = AnswerReader(key.solution.graph), len(sheet.header)
    whose = None if by_student is None else column_of(by_student, sheet.header)

    # In a real class, many answers are the same to the letter.
    @cache
    def read(part: Part, cells: tuple[str, ...]) -> Answer | InputError | None:
        try:
            return read_cells(reader, part, key.graph[part.stage], cells)
        except InputError as error:
            return error

    @cache
    def marked(*texts: tuple[str, ...]) -> Marking:
        answers = {
            part: read(part, cells) for part, cells in zip(columns.marked, texts, strict=True)
        }
        return mark(key, {p: a for p, a in answers.items() if a is not None}, columns.marked)

    def student(row: Row) -> Student:
        cells = [row.at(column) for column in range(width)]
        if row.width <= width:
            texts = (tuple(cells[n] for n in each) for each in columns.marked.values())
            return Student(row.line, cells, marked(*texts))
        error = InputError(
            f"the row has {counted(len(row.cells), 'cell')}, but the header has {width}. "
            "Put quotes around an answer that has commas."
        )
        cells[-1] = ",".join(row.cells[width - 1 :])
        return Student(row.line, cells, mark(key, dict.fromkeys(columns.marked, error)))

    students = [student(row) for row in sheet.rows]
    return Grades(sheet, columns, students if whose is None else _best_attempts(students, whose))


def _best_attempts(attempts: list[Student], column: int) -> list[Student]:
    """Of equally good attempts, the last."""
    best: dict[str | int, Student] = {}
    for attempt in attempts:
        name = _identity(attempt, column)
        best[name] = max(
            attempt,
            best.get(name, attempt),
            key=lambda s: (s.marking.score, s.marking.passed, not s.error),
        )
    return list(best.values())


def _identity(student: Student, column: int) -> str | int:
    """A row that names nobody is nobody else's. Microsoft Forms writes "anonymous"."""
    name = student.cells[column].strip().casefold()
    return student.line if name in ("", "anonymous") else name
