"""A graded sheet as JSON data, or as CSV for a gradebook."""

import csv
import re
from collections import Counter
from typing import Any, TextIO

from softmax_cli.classroom.grading import Grades, Student
from softmax_cli.lesson.feedback import in_brief
from softmax_cli.render.marking_data import marking_data

_RUNS_AS_FORMULA = re.compile(r"\s*[-+=@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r" *[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%? *")


def grades_data(grades: Grades) -> dict[str, Any]:
    sheet = grades.sheet
    keys = _distinct([heading.strip() for heading in sheet.header])

    def student_data(student: Student) -> dict[str, Any]:
        row = {keys[column]: student.cells[column] for column in sheet.carried_columns}
        marked = marking_data(student.marking) if student.marking else {"error": student.error}
        return {"row": row} | marked

    return {
        "columns": {stage: [keys[n] for n in at] for stage, at in sheet.answer_columns.items()},
        "students": [student_data(student) for student in grades.students],
        "summary": {**grades.results, "mistakes": grades.mistakes},
    }


def _distinct(headings: list[str]) -> list[str]:
    """A JSON object cannot repeat a key, so a second "Comment" becomes "Comment (2)"."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in headings:
        seen[heading] += 1
        keys.append(f"{heading} ({seen[heading]})" if seen[heading] > 1 else heading)
    return keys


def write_csv(grades: Grades, stream: TextIO) -> None:
    rows = [[*grades.sheet.header, "result", "first_wrong", "mistake", "feedback"]]
    for s in grades.students:
        feedback = in_brief(s.marking) if s.marking else s.error
        rows.append([*s.cells, s.result, s.first_wrong, s.mistake, feedback])
    csv.writer(stream).writerows([_as_text(cell) for cell in row] for row in rows)


def _as_text(cell: str) -> str:
    return (
        f"'{cell}" if _RUNS_AS_FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell
    )
