"""What grading hands back: JSON data, the sheet with columns added, and each student's page."""

import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import Any

from softmax_cli.classroom.attempts import Attempt, Handout, Papers
from softmax_cli.classroom.class_report import namer
from softmax_cli.classroom.grading import Grades
from softmax_cli.classroom.headings import split_number
from softmax_cli.classroom.homework import Homework
from softmax_cli.classroom.question_sheet import lettered, question_parts
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.classroom.spreadsheet import csv_text, score_text
from softmax_cli.document import Document
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.lesson.marked import marked
from softmax_cli.marking.marks import MarkedPaper
from softmax_cli.reading.parts import names_any_stage
from softmax_cli.render.marking_data import as_number, marking_data
from softmax_cli.text import points

RESULTS = ("result", "first_wrong", "mistake", "feedback")
SCORES = ("score", "max_score")
# One for each answer, after its name.
VERDICT = "_verdict"


def grades_data(grades: Grades) -> dict[str, Any]:
    keys, carried = distinct(heading.strip() for heading in grades.sheet.header), grades.carried
    is_homework = bool(grades.questions[0].prefix)

    def student_data(student: Attempt) -> dict[str, Any]:
        data: dict[str, Any] = {"row": {keys[column]: student.cells[column] for column in carried}}
        data |= {"line": student.line, "result": student.result}
        data |= {"error": student.error} if student.error else {}
        questions = student.handout.data
        if questions and not is_homework:
            return data | questions[0]
        score = as_number(student.score) if questions else None
        data |= {"passed": student.passed, "score": score, "max_score": as_number(grades.max_score)}
        return data | ({"questions": questions} if is_homework else {})

    answers, name_of = list(grades.answers()), namer(grades.sheet, grades.questions)
    return {
        "columns": {name: [keys[n] for n in of.columns[part]] for name, of, part in answers},
        "students": [student_data(student) for student in grades.students],
        "reported": [
            {"line": row.line, "student": name_of(row), "reason": reason}
            for row, reason, _ in grades.reports
        ],
        "stages": grades.verdicts(),
        "summary": {**grades.results, "mistakes": grades.mistakes},
    }


def marks_header(grades: Grades) -> dict[str, str]:
    """For each column that is added, its header: another, where the sheet has one of that name."""
    added = [*RESULTS, *SCORES, *(name + VERDICT for name, _, _ in grades.answers())]
    return dict(zip(added, distinct([*grades.sheet.header, *added])[-len(added) :], strict=True))


def marks_csv(grades: Grades) -> str:
    sheet, names = grades.sheet, [name for name, _, _ in grades.answers()]
    # A spreadsheet that separates with semicolons may make a date of 1.5.
    mark = "," if sheet.delimiter == ";" else "."
    rows = [distinct([*sheet.header, *marks_header(grades).values()])]
    for student in grades.students:
        mistake, marks = "".join(student.mistakes[:1]), student.verdicts
        results = [student.result, student.first_wrong, mistake, student.handout.in_brief]
        score, most = (score_text(n, mark) for n in (student.score, grades.max_score))
        verdicts = [marks.get(name, "") for name in names]
        rows.append([*student.cells, *results, score if marks else "", most, *verdicts])
    return csv_text(rows, sheet.delimiter)


def distinct(headings: Iterable[str]) -> list[str]:
    """A second "score" becomes "score (2)". The first of each keeps its name."""
    headings, names = list(headings), dict[str, str]()
    originals = {heading.strip() for heading in headings}
    for heading in headings:
        name, times = heading, 1
        while name.strip() in names or (times > 1 and name.strip() in originals):
            times += 1
            name = f"{heading.strip()} ({times})".strip()
        names[name.strip()] = name
    return list(names.values())


def without_earlier_marks(sheet: Sheet, formulas: Collection[str]) -> Sheet:
    """They are known by first_wrong, with others of ours after it, however they were edited."""
    header = [re.sub(r" \(\d+\)\Z", "", cell.strip()) for cell in sheet.header]
    if RESULTS[1] not in header:
        return sheet
    anchor = max(n for n, name in enumerate(header) if name == RESULTS[1])
    later = list(enumerate(header))[max(anchor - 1, 0) :]
    verdicts = [n for n, name in later if _is_a_verdict(name, formulas)]
    results = {name: n for n, name in reversed(later) if name in RESULTS} | {RESULTS[1]: anchor}
    # A teacher may have a score too. Ours is the last before the verdicts.
    scores = {
        name: n for n, name in later if name in SCORES and anchor < n < min(verdicts, default=0)
    }
    added = {*results.values(), *scores.values(), *verdicts}

    def kept(cells: list[str]) -> list[str]:
        return [cell for n, cell in enumerate(cells) if n not in added]

    rows = [row._replace(cells=kept(row.cells)) for row in sheet.rows]
    absent = {row.line for row in sheet.rows if row.at(results.get("result", anchor)) == "absent"}
    ungraded = sheet._replace(header=kept(sheet.header), rows=rows, absent=absent)
    return ungraded if max(added) > anchor else sheet


def _is_a_verdict(heading: str, formulas: Collection[str]) -> bool:
    name = split_number(heading)[1].removesuffix(VERDICT).partition("[")[0]
    return heading.endswith(VERDICT) and (name in formulas or names_any_stage(name))


def handout_of(papers: Papers, format: str) -> Handout:
    """What the marks need in this format."""
    feedback = {prefix: Feedback(paper, "student") for prefix, paper in papers.items()}
    if format == "json":
        return Handout(data=[*map(marking_data, feedback.values())])
    if format == "csv":
        briefs = (each.in_brief(prefix) for prefix, each in feedback.items())
        return Handout(in_brief=" ".join(filter(None, briefs)))
    return Handout()


def feedback_page(homework: Homework, student: str, score: Decimal, papers: Papers) -> Document:
    most = sum((each.max_score for each in papers.values()), Decimal(0))
    total = f"Your total is {points(score)} of {points(most)}."
    documents = [_question(prefix, paper) for prefix, paper in papers.items()]
    return homework.as_one(documents, student, total if homework.is_numbered else "")


def _question(prefix: str, marking: MarkedPaper) -> Document:
    letters = lettered(question_parts(marking.key.graph, None))
    labels = {part: prefix.rstrip(".") + letter for part, letter in letters.items()}
    return marked(Feedback(marking, "student", labels=labels))
