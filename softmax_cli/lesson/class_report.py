"""A graded sheet as a document: each student, then what the class got wrong."""

import re
from collections import Counter

from softmax_cli.classroom.grading import Grades, Student
from softmax_cli.document.blocks import Bar, Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.document.figures import whole
from softmax_cli.reading.tables.sheet import Sheet
from softmax_cli.text import counted, listed, quoted


def class_report(grades: Grades) -> Document:
    sheet, students = grades
    names = _naming_columns(sheet)

    def name(student: Student) -> str:
        return " ".join(student.cells[n].strip() for n in names).strip() or f"line {student.line}"

    rows: list[list[Cell]] = [
        [
            name(s),
            Words(s.result, "good" if s.result == "passed" else "bad"),
            s.first_wrong,
            _why(s),
        ]
        for s in students
    ]
    table = Table(["student", "result", "first wrong", "mistake"], rows)
    sections = [Section("Students", [aside(columns_taken(sheet)), table])]
    if unreadable := [s for s in students if s.error]:
        reasons = [Words(f"{name(s)} (line {s.line}): {s.error}") for s in unreadable]
        sections.append(Section("Unreadable", reasons))
    totals = listed([f"{count:,} {result}" for result, count in grades.results.items() if count])
    blocks: list[Block] = [Words(f"{counted(len(students), 'student')}: {totals}.", "strong")]
    if causes := Counter(_why(s) for s in students if s.result == "failed").most_common():
        bars: list[list[Cell]] = [[why, whole(n), Bar(n / causes[0][1])] for why, n in causes]
        blocks.append(Table(["what went wrong", "students", ""], bars))
    return [*sections, Section("The class", blocks)]


def columns_taken(sheet: Sheet) -> str:
    def taken(stage: str, columns: list[int]) -> str:
        first, last = (sheet.header[columns[n]].strip() for n in (0, -1))
        if len(columns) > 1:
            return f"{stage} from {quoted(first)} to {quoted(last)}"
        return stage if first == stage else f"{stage} from {quoted(first)}"

    return f"Columns taken as answers: {listed([taken(*a) for a in sheet.answer_columns.items()])}."


def _naming_columns(sheet: Sheet) -> list[int]:
    carried = sheet.carried_columns
    for pattern in ("name", "student", "mail", r"\bid\b"):
        if found := [n for n in carried if re.search(pattern, sheet.header[n], re.I)]:
            return found[:2]
    return carried[:1]


def _why(student: Student) -> str:
    if student.marking is None or student.marking.passed or student.mistake:
        return student.mistake
    is_missing = student.marking.marks[student.first_wrong].verdict == "missing"
    return "(missing)" if is_missing else "(not known)"
