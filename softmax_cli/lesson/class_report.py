"""A graded sheet as a document: each student, then how the class did."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from softmax_cli.classroom.grading import Grades, Student
from softmax_cli.document import Bar, Block, Cell, Document, Section, Table, Words, aside
from softmax_cli.maths.figures import Figure, whole
from softmax_cli.text import counted, listed, points, quoted

_VERDICTS = {
    "right": ("correct", "rounding"),
    "carried forward": ("follow_through",),
    "wrong": ("wrong",),
    "missing": ("missing",),
    "unreadable": ("unreadable",),
}


def class_report(grades: Grades) -> Document:
    students, names = grades.students, _naming_columns(grades)

    def name(student: Student) -> str:
        return " ".join(student.cells[n].strip() for n in names).strip() or f"line {student.line}"

    rows: list[list[Cell]] = [
        [
            name(s),
            Words(s.result, "good" if s.result == "passed" else "bad"),
            Figure(points(s.marking.score), s.marking.score),
            s.first_wrong,
            ", ".join(_causes(s)),
        ]
        for s in students
    ]
    most = students[0].marking.max_score
    table = Table(["student", "result", f"of {points(most)}", "first wrong", "mistake"], rows)
    sections = [Section("Students", [aside(columns_taken(grades)), table])]
    if unreadable := [s for s in students if s.error]:
        reasons = [Words(f"{name(s)} (line {s.line}): {s.error}") for s in unreadable]
        sections.append(Section("Unreadable", reasons))
    return [*sections, Section("The class", list(_the_class(grades, most)))]


def _the_class(grades: Grades, most: Decimal) -> Iterator[Block]:
    students = grades.students
    totals = listed([f"{count:,} {result}" for result, count in grades.results.items() if count])
    mean = round(sum((s.marking.score for s in students), Decimal(0)) / len(students), 2)
    said = f"{counted(len(students), 'student')}: {totals}."
    if others := len(grades.sheet.rows) - len(students):
        said += f" {counted(others, 'other attempt')} did not count."
    yield Words(f"{said} The mean score is {points(mean)} of {points(most)}.", "strong")
    tallies = [grades.verdicts(part) for part in grades.columns.marked]
    counts = {
        heading: [sum(tally[verdict] for verdict in verdicts) for tally in tallies]
        for heading, verdicts in _VERDICTS.items()
    }
    columns = {heading: [*map(whole, each)] for heading, each in counts.items() if any(each)}
    stages = [part.name for part in grades.columns.marked]
    yield Table(["stage", *columns], list(zip(stages, *columns.values(), strict=True)))
    if causes := Counter(cause for s in students for cause in _causes(s)).most_common():
        bars: list[list[Cell]] = [[why, whole(n), Bar(n / causes[0][1])] for why, n in causes]
        yield Table(["what went wrong", "students", ""], bars)


def columns_taken(grades: Grades) -> str:
    def taken(name: str, columns: list[int]) -> str:
        first, last = (grades.sheet.header[columns[n]].strip() for n in (0, -1))
        if len(columns) > 1:
            return f"{name} from {quoted(first)} to {quoted(last)}"
        return name if first == name else f"{name} from {quoted(first)}"

    marked = grades.columns.marked
    return f"Columns taken as answers: {listed([taken(p.name, marked[p]) for p in marked])}."


def warnings(grades: Grades) -> Iterator[str]:
    header = grades.sheet.header
    if columns := grades.columns.passed_over:
        headers = listed([quoted(header[n].strip()) for n in columns], limit=5)
        yield f"Not marked, though there may be answers in it: {headers}."
    for column, names in list(grades.repeats().items())[:1]:
        yield (
            f"Several rows have the same {quoted(header[column])}: {listed(names, limit=3)}. "
            f"To count only each student's best, add --student {quoted(header[column], 200)}."
        )


def _naming_columns(grades: Grades) -> list[int]:
    carried, header = grades.carried, grades.sheet.header
    for pattern in ("name", "student", "mail", r"\bid\b"):
        if found := [n for n in carried if re.search(pattern, header[n][:30], re.I)]:
            return found[:2]
    return carried[:1]


def _causes(student: Student) -> list[str]:
    marks = student.marking.marks.values()
    if any(mark.verdict == "wrong" and not mark.findings for mark in marks):
        return [*student.mistakes, "(not known)"]
    is_missing = any(mark.verdict == "missing" for mark in marks)
    return student.mistakes or ["(missing)"] * is_missing
