"""A graded sheet as a document: each student, then how the class did."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

from softmax_cli.classroom.attempts import Attempt
from softmax_cli.classroom.columns import Question, beginning_of, carried
from softmax_cli.classroom.gradebook import Clash, ScoreColumn, maxima
from softmax_cli.classroom.grading import Grades
from softmax_cli.classroom.other_sheets import WRITTEN
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.classroom.spreadsheet import fault_in, same_id
from softmax_cli.document import Bar, Block, Cell, Document, Section, Table, Tone, Words, aside
from softmax_cli.maths.figures import Figure, integer_figure
from softmax_cli.text import counted, listed, points, quoted

_VERDICTS = {
    "right": ("correct", "rounding"),
    "carried forward": ("follow_through",),
    "wrong": ("wrong",),
    "missing": ("missing",),
    "unreadable": ("unreadable",),
}
# Even in a weak class more papers than this pass a first answer. Fewer papers may all be wrong.
_FEWEST_PASSING, _FEWEST_PAPERS = 1 / 3, 3
_WITH_POINTS = {"passed": "all right", "failed": "with a wrong or missing answer"}
_TONES: dict[str, Tone] = {"passed": "good", "absent": "aside"}
_IDENTIFIES = re.compile(r"(?i)mail|user ?name|login|(\b|_|net)s?id\b|student ?(id|number|no\b)")
_OF_A_GROUP = re.compile(r"(?i)section|course|group|team|submission|quiz|assignment|class")


def class_report(grades: Grades) -> Document:
    """Where there are points nobody is said to fail, since 24 of 25 is no failure."""
    name_of, students = namer(grades.sheet, grades.questions), grades.students
    unsaid = ("passed", "failed") if grades.has_points else ()
    results: list[Cell] = [
        "" if each.result in unsaid else Words(each.result, _TONES.get(each.result, "bad"))
        for each in students
    ]
    columns: dict[str, list[Cell]] = {
        "student": [*map(name_of, students)],
        f"of {points(grades.max_score)}": [
            Figure(points(each.score), each.score) if each.verdicts else "" for each in students
        ],
        **({"result": results} if any(results) else {}),
        "first wrong": [each.first_wrong for each in students],
        "mistake": [", ".join(_causes(each)) for each in students],
    }
    table = [Table([*columns], list(zip(*columns.values(), strict=True)))] if students else []
    return [
        Section("Students", [aside(columns_taken(grades)), *table]),
        Section("The class", list(_the_class(grades))),
    ]


def in_all(grades: Grades) -> str:
    words = _WITH_POINTS if grades.has_points else {}
    counts = [(words.get(result, result), count) for result, count in grades.results.items()]
    totals = listed([f"{count:,} {result}" for result, count in counts if count])
    said = counted(len(grades.students), "student") + (f": {totals}." if totals else ".")
    if grades.other_attempts:
        said += f" {counted(grades.other_attempts, 'other attempt')} did not count."
    return said


def _the_class(grades: Grades) -> Iterator[Block]:
    said = ""
    if scores := [student.score for student in grades.handed_in if not student.error]:
        mean = round(sum(scores, Decimal(0)) / len(scores), 2)
        whose = "" if len(scores) == len(grades.students) else " of those marked in full"
        said = f"The mean score{whose} is {points(mean)} of {points(grades.max_score)}. "
    yield Words(said + in_all(grades), "strong")
    tallies = grades.verdicts()
    counts = {
        heading: [sum(tally[verdict] for verdict in verdicts) for tally in tallies.values()]
        for heading, verdicts in _VERDICTS.items()
    }
    columns = {name: [*map(integer_figure, each)] for name, each in counts.items() if any(each)}
    if columns:
        yield Table(["stage", *columns], list(zip(tallies, *columns.values(), strict=True)))
    if causes := Counter(cause for s in grades.students for cause in _causes(s)).most_common():
        bars: list[list[Cell]] = [
            [why, integer_figure(n), Bar(n / causes[0][1])] for why, n in causes
        ]
        yield Table(["what went wrong", "students", ""], bars)


def _causes(student: Attempt) -> Sequence[str]:
    if student.has_unexplained_error:
        return [*student.mistakes, "(not known)"]
    return student.mistakes or (["(missing)"] if student.has_missing_answer else [])


def columns_taken(grades: Grades) -> str:
    def taken(name: str, columns: list[int]) -> str:
        first, last = (grades.sheet.header[columns[n]].strip() for n in (0, -1))
        if len(columns) > 1:
            return f"{name} from {quoted(first)} to {quoted(last)}"
        return name if first == name else f"{name} from {quoted(first)}"

    answers = [taken(name, question.columns[part]) for name, question, part in grades.answers()]
    return f"Columns taken as answers: {listed(answers)}."


def namer(sheet: Sheet, questions: Sequence[Question]) -> Callable[[Attempt], str]:
    """A student goes by their id or, with none, by what looks most like their name."""
    others = carried(sheet, questions)
    columns = _headed(sheet, others, "name", "student", "mail", r"\bid\b")[:2] or others[:1]

    def name_of(student: Attempt) -> str:
        name = " ".join(student.cells[n].strip() for n in columns).strip()
        id = "" if fault_in(student.id) else student.id
        return id or name or f"line {student.line}"

    return name_of


def _headed(sheet: Sheet, columns: list[int], *patterns: str) -> list[int]:
    """Of these columns, those that the first pattern to find any finds."""
    found = ([n for n in columns if re.search(p, sheet.header[n][:30], re.I)] for p in patterns)
    return next(filter(None, found), [])


def notes(grades: Grades, passed_over: list[int]) -> Iterator[str]:
    header, roster = grades.sheet.header, grades.rules.roster
    if passed_over:
        headers = listed([quoted(header[n].strip()) for n in passed_over], limit=5)
        yield f"Not marked, though there may be answers in it: {headers}."
    yield from _on_other_sheets(grades)
    for sheet in (grades.sheet, *([roster.sheet] if roster else [])):
        if sheet.other_sheets:
            yield f"Not read: the workbook's {listed([*map(quoted, sheet.other_sheets)])}."
    if grades.rules.ids is not None:
        return
    for column in grades.carried:
        if ids := _repeated_ids(grades, column):
            yield (
                f"Several rows have the same {quoted(header[column])}: {listed(ids, limit=3)}. To "
                f'count each student once, add --student "{beginning_of(header, column)}".'
            )
            return


def _on_other_sheets(grades: Grades) -> Iterator[str]:
    for student in grades.students:
        again = student.sheets_fitted_again
        for prefix, ids in student.fits.items():
            sheets = [
                "the written numbers" if id == WRITTEN else f"the sheet of {id}"
                for id in sorted(ids, key=lambda id: id not in again)
            ]
            effect = "That can be chance, and changes no mark."
            if again.intersection(ids):
                effect = "So does another of their questions, so nothing in it follows through."
            what = f"question {prefix.rstrip('.')}" if prefix else "the first answer"
            yield f"For {student.id}, {what} fits {listed(sheets, limit=4)}. {effect}"


def on_few_passes(grades: Grades) -> Iterator[str]:
    """A record that was made again, from another file or other ids, has the wrong numbers."""
    for question in grades.questions:
        firsts = (each.passes_first_varied for each in grades.handed_in)
        passes = [each[question.prefix] for each in firsts if question.prefix in each]
        if len(passes) >= _FEWEST_PAPERS and sum(passes) < _FEWEST_PASSING * len(passes):
            where = f" of question {question.prefix.rstrip('.')}" if question.prefix else ""
            yield (
                f"only {sum(passes):,} of {len(passes):,} papers pass the first varied answer"
                f"{where}, so the record may not have the numbers that went out. Compare a "
                "student's sheet with explain --for ID before using the marks."
            )


def on_the_column(column: ScoreColumn) -> Iterator[str]:
    if column.place is None:
        yield f"The roster has no column {quoted(column.heading)}, so it is added."
    if column.out_of and (others := [most for most in maxima(column) if most != column.out_of]):
        ours, theirs = points(column.out_of), points(others[0])
        yield f"The scores are out of {ours}, and the column says {theirs}."


def on_a_clash(clash: Clash) -> str:
    if clash.is_replaced:
        return f"{clash.old} is replaced by {clash.score}."
    return f"it has {quoted(clash.old)}, which stays. The score is {clash.score}."


def _repeated_ids(grades: Grades, column: int) -> list[str]:
    """None where the column is a group's: by its header, or since it joins different people."""
    heading, people = grades.sheet.header[column], defaultdict(list)
    others = [n for n in _headed(grades.sheet, grades.carried, "name|mail") if n != column]
    for student in grades.students:
        id = student.cells[column]
        is_an_id = _IDENTIFIES.search(heading) or re.fullmatch(r"\S+@\S+", id.strip())
        if is_an_id and not fault_in(id):
            people[same_id(id)].append([same_id(student.cells[n]) for n in others])
    is_shared = any(each != rows[0] for rows in people.values() for each in rows)
    repeated = [id for id, rows in people.items() if len(rows) > 1]
    return [] if is_shared or _OF_A_GROUP.search(heading) else repeated
