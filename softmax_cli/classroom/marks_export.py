"""A graded sheet as JSON data, or as CSV for a gradebook."""

from typing import Any

from softmax_cli.classroom.added_columns import RESULTS, SCORES, VERDICT, distinct
from softmax_cli.classroom.attempts import Attempt
from softmax_cli.classroom.class_report import namer
from softmax_cli.classroom.grading import Grades
from softmax_cli.classroom.spreadsheet import csv_text, score_text
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.render.marking_data import as_number, marking_data


def grades_data(grades: Grades) -> dict[str, Any]:
    keys, carried = distinct(heading.strip() for heading in grades.sheet.header), grades.carried
    is_homework = bool(grades.questions[0].prefix)

    def student_data(student: Attempt) -> dict[str, Any]:
        data: dict[str, Any] = {"row": {keys[column]: student.cells[column] for column in carried}}
        data |= {"line": student.line, "result": student.result}
        data |= {"error": student.error} if student.error else {}
        questions = [marking_data(Feedback(each, "student")) for each in student.markings.values()]
        if questions and not is_homework:
            return data | questions[0]
        score = as_number(student.score) if questions else None
        data |= {"passed": student.passed, "score": score, "max_score": as_number(grades.max_score)}
        return data | ({"questions": questions} if is_homework else {})

    answers, name_of = list(grades.answers()), namer(grades)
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
        briefs = (Feedback(each, "student").in_brief(at) for at, each in student.markings.items())
        feedback, marks = " ".join(brief for brief in briefs if brief), student.marks
        results = [student.result, student.first_wrong, "".join(student.mistakes[:1]), feedback]
        score, most = (score_text(n, mark) for n in (student.score, grades.max_score))
        verdicts = [marks[name].verdict if marks else "" for name in names]
        rows.append([*student.cells, *results, score if marks else "", most, *verdicts])
    return csv_text(rows, sheet.delimiter)
