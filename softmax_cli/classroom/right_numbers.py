"""Whether a class is being marked against the numbers that were on its question sheets."""

from collections import Counter
from collections.abc import Iterator

from softmax_cli.classroom.attempts import Attempt, RowMarker
from softmax_cli.classroom.columns import Question
from softmax_cli.classroom.grading import Grades
from softmax_cli.classroom.ids import caseless, fault_in, same_id
from softmax_cli.classroom.roster import Roster
from softmax_cli.errors import InputError
from softmax_cli.marking.marks import MarkedPaper
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import listed, quoted

# Even in a weak class more papers than this start from their own numbers, and few do by chance.
_TOO_FEW = 1 / 3
# With another column's numbers, this many starting is no chance.
_ENOUGH = 1 / 2
# Fewer papers than this may well all be wrong.
_FEWEST_PAPERS = 3


def refuse_other_sheets(grades: Grades) -> None:
    """Stop if the papers fit the numbers that another of the roster's columns gives."""
    roster = grades.rules.roster
    if not roster or roster.sheets_by is not None or not any(_in_doubt(grades)):
        return
    for column in _other_ids(roster):
        if _fits(grades, roster, column):
            header = roster.sheet.header[column].strip()
            raise InputError(
                f"the answers fit the numbers made for the roster's {quoted(header)}, and not "
                f'those for its ids. Nothing is written. Add --sheets-by "{header}".'
            )


def on_changed_numbers(grades: Grades) -> Iterator[str]:
    doubted = [each for each in _in_doubt(grades) if len(_papers(grades, each)) >= _FEWEST_PAPERS]
    if doubted:
        numbers = [each.prefix.rstrip(".") for each in doubted if each.prefix]
        where = f" in question {listed(numbers)}" if numbers else ""
        yield (
            f"few papers start from their own numbers{where}, so the problem may have changed "
            "since the sheets went out. Compare one with practice --for ID before using the marks."
        )


def _in_doubt(grades: Grades) -> Iterator[Question]:
    for question in _varied(grades):
        papers = _papers(grades, question)
        starts = sum(_starts(paper.markings[question.prefix]) for paper in papers)
        if starts < _TOO_FEW * len(papers):
            yield question


def _varied(grades: Grades) -> list[Question]:
    return [question for question in grades.questions if question.key.problem.vary]


def _papers(grades: Grades, question: Question) -> list[Attempt]:
    return [each for each in grades.handed_in if _is_answered(each.markings[question.prefix])]


def _is_answered(marking: MarkedPaper) -> bool:
    return any(mark.claim for mark in marking.marks.values())


def _starts(marking: MarkedPaper) -> bool:
    """Right answers may be only zeros or a prediction, which show no start but raise no doubt."""
    return marking.has_own_start or marking.passed


def _other_ids(roster: Roster) -> Iterator[int]:
    """Sheets can be made only for a column that has no id twice."""
    for column in range(len(roster.sheet.header)):
        cells = (row.at(column) for row in roster.rows.values())
        ids = [caseless(cell) for cell in cells if not fault_in(cell)]
        if column != roster.column and ids and len(set(ids)) == len(ids):
            yield column


def _fits(grades: Grades, roster: Roster, column: int) -> bool:
    questions = _varied(grades)
    marker = RowMarker(questions, len(grades.sheet.header))
    may_miss = {each.prefix: (1 - _ENOUGH) * len(_papers(grades, each)) for each in questions}
    misses, one_passes = Counter[str](), False
    for student in grades.handed_in:
        other_id = roster.rows[same_id(student.id)].at(column)
        again = marker.marked(Row(student.line or 0, student.cells), student.id, other_id)
        one_passes |= again.passed
        for prefix, marking in again.markings.items():
            misses[prefix] += _is_answered(marking) and not _starts(marking)
            if misses[prefix] > may_miss[prefix]:
                return False
    return one_passes
