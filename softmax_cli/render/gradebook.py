"""A graded sheet as JSON data, or as CSV for a gradebook."""

import csv
import io
import re
from collections import Counter
from decimal import Decimal
from typing import Any

from softmax_cli.classroom.grading import Grades, Student
from softmax_cli.classroom.sheet import RESULTS, SCORES, VERDICT
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.render.marking_data import marking_data
from softmax_cli.text import points, printable

_FORMULA = r"[-+=@＝＋－＠]"
_RUNS_AS_FORMULA = re.compile(rf"\s*{_FORMULA}|[\t\r]")
_PLAIN_NUMBER = re.compile(r" *[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%? *")
# A spreadsheet that splits at another delimiter starts a cell here. Bare numbers do no harm.
_INNER_FORMULA = re.compile(
    rf"""([;,\t\r\n][ "]*+)(?={_FORMULA})(?![-+][\d.eE% \])+-]*+(?:[;,\t\r\n]|\Z))"""
)


def grades_data(grades: Grades) -> dict[str, Any]:
    keys, marked = (
        _distinct([heading.strip() for heading in grades.sheet.header]),
        grades.columns.marked,
    )

    def student_data(student: Student) -> dict[str, Any]:
        row = {keys[column]: student.cells[column] for column in carried}
        error = {"error": student.error} if student.error else {}
        return {"row": row} | error | marking_data(Feedback(student.marking, "student"))

    carried = grades.carried
    return {
        "columns": {part.name: [keys[n] for n in marked[part]] for part in marked},
        "students": [student_data(student) for student in grades.students],
        "stages": {part.name: grades.verdicts(part) for part in marked},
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


def csv_text(grades: Grades, *, with_mark: bool, on_terminal: bool) -> str:
    sheet, parts = grades.sheet, grades.columns.marked

    def number(score: Decimal) -> str:
        # Where semicolons separate, a spreadsheet would take 1.5 for a date.
        return points(score).replace(".", "," if sheet.delimiter == ";" else ".")

    rows = [[*sheet.header, *RESULTS, *SCORES, *(part.name + VERDICT for part in parts)]]
    for student in grades.students:
        marking, likeliest = student.marking, "".join(student.mistakes[:1])
        results = [
            student.result,
            student.first_wrong,
            likeliest,
            Feedback(marking, "student").in_brief(),
        ]
        scores = [number(marking.score), number(marking.max_score)]
        rows.append([*student.cells, *results, *scores, *(marking.marks[p].verdict for p in parts)])
    if on_terminal:
        rows = [[*map(printable, row)] for row in rows]
    text = io.StringIO()
    csv.writer(text, delimiter=sheet.delimiter).writerows(map(_as_text, row) for row in rows)
    return "\ufeff" * with_mark + text.getvalue()


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows."""
    runs = _RUNS_AS_FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell)
    return "'" * bool(runs) + _INNER_FORMULA.sub(r"\1'", cell)
