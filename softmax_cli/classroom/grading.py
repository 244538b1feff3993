"""Every row of a sheet accounted for: it is marked, is another attempt, or is reported."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.classroom.attempts import Attempt, Handout, Papers, RowMarker
from softmax_cli.classroom.columns import Question, carried
from softmax_cli.classroom.gradebook import Roster
from softmax_cli.classroom.record import Record
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.classroom.spreadsheet import fault_in, same_id
from softmax_cli.core.problem import Part
from softmax_cli.errors import InputError
from softmax_cli.text import folded, quoted

Counting: TypeAlias = Literal["best", "last"]
_ATTEMPT = re.compile(r"(?i)(?:attempt |#)?([0-9]{1,9})(?:\.0*)?")


class Rules(NamedTuple):
    """With no column of `ids`, each row is a student."""

    ids: int | None = None
    roster: Roster | None = None
    counting: Counting = "best"
    # Of the numbers that the students were given, where they have their own.
    record: Record | None = None


class Report(NamedTuple):
    """On a row that is no student's mark, or that could not be read in full."""

    row: Attempt
    reason: str
    is_error: bool = True


class Grades(NamedTuple):
    sheet: Sheet
    questions: Sequence[Question]
    rules: Rules
    # For each student, the attempt that counts.
    students: list[Attempt]
    other_attempts: int
    reports: list[Report]

    @property
    def handed_in(self) -> list[Attempt]:
        return [student for student in self.students if student.verdicts]

    @property
    def carried(self) -> list[int]:
        return carried(self.sheet, self.questions)

    @property
    def max_score(self) -> Decimal:
        return total_points(self.questions)

    @property
    def has_points(self) -> bool:
        return any(question.key.problem.ask for question in self.questions)

    @property
    def results(self) -> dict[str, int]:
        counts = Counter[str](student.result for student in self.students)
        results = ["passed", "failed", "unreadable"]
        results += ["absent"] if self.rules.roster or counts["absent"] else []
        return {result: counts[result] for result in results}

    @property
    def mistakes(self) -> dict[str, int]:
        """Commonest first."""
        return dict(Counter(id for s in self.students for id in s.mistakes).most_common())

    def answers(self) -> Iterator[tuple[str, Question, Part]]:
        """Each that has a column, with its name in the homework."""
        for question in self.questions:
            yield from ((question.prefix + part.name, question, part) for part in question.columns)

    def verdicts(self) -> dict[str, Counter[str]]:
        """For each answer, a count of each verdict."""
        papers = [student.verdicts for student in self.handed_in]
        return {name: Counter(each[name] for each in papers) for name, _, _ in self.answers()}


def total_points(questions: Sequence[Question]) -> Decimal:
    """Where a problem does not say what it asks for, each answer is worth 1."""
    unasked = sum(len(each.columns) for each in questions if not each.key.problem.ask)
    asked = (worth for each in questions for worth in each.key.problem.ask.values())
    return sum(asked, Decimal(unasked))


def grade_sheet(
    sheet: Sheet,
    questions: Sequence[Question],
    rules: Rules,
    hand_out: Callable[[Attempt, Papers], Handout],
    progress: Callable[[int, float], None],
) -> Grades:
    width = len(sheet.header)
    marker, reports = RowMarker(questions, width, rules.record), list[Report]()
    attempts: dict[str | int, list[Attempt]] = defaultdict(list)
    for done, row in enumerate(sheet.rows, 1):
        id = "" if rules.ids is None else row.at(rules.ids).strip()
        unmarked, has_answers = Attempt(row.line, id, row.first(width)), marker.has_answers(row)
        if rules.ids is not None and (fault := _why_it_is_nobodys(id, rules)):
            said = f"it has answers, but {fault} It is not marked."
            left_out = f"it has no answers, and {fault} It is left out."
            reports.append(Report(unmarked, said if has_answers else left_out, has_answers))
        elif not has_answers and (rules.ids is not None or row.line in sheet.absent):
            attempts[same_id(id) or row.line].append(unmarked._replace(line=None))
        else:
            sheet_id = rules.roster.sheet_id_of(id) if rules.roster else id
            id = rules.roster.spelling_of(id) if rules.roster else id
            attempt, papers = marker.marked(row, id, sheet_id)
            attempt = attempt._replace(handout=hand_out(attempt, papers))
            attempts[same_id(id) or row.line].append(attempt)
        progress(done, done / len(sheet.rows))
    attempts = {whose: _in_order(each, sheet, rules.counting) for whose, each in attempts.items()}

    counted = {whose: _that_counts(each, rules.counting) for whose, each in attempts.items()}
    for whose, each in attempts.items():
        for attempt in (attempt for attempt in each if attempt.error):
            other = "" if attempt is counted[whose] else " Another attempt counts."
            reports.append(Report(attempt, attempt.error + other))
    students = list(counted.values())
    if roster := rules.roster:
        handed_in = {whose: each for whose, each in counted.items() if each.verdicts}
        students = [handed_in.get(id) or _absent(sheet, rules, roster, id) for id in roster.rows]
    others = sum(map(len, attempts.values())) - len(counted)
    reports.sort(key=lambda report: report.row.line or 0)
    return Grades(sheet, questions, rules, students, others, reports)


def _why_it_is_nobodys(id: str, rules: Rules) -> str:
    """Such a row is never merged with another, nor marked against any numbers."""
    roster, record = rules.roster, rules.record
    if fault := fault_in(id):
        return fault
    if roster and same_id(id) not in roster.rows:
        return f"{quoted(id, 100)} is not on the roster."
    if roster and (fault := fault_in(roster.sheet_id_of(id))):
        return f"in the roster's column of --sheets-by, {fault}"
    if roster and record and roster.sheet_id_of(id) not in record:
        return f"{quoted(roster.sheet_id_of(id), 100)} has no sheet in {record.path}."
    return ""


def _in_order(rows: list[Attempt], sheet: Sheet, counting: Counting) -> list[Attempt]:
    """One student's attempts, from the first. A row with no answers is none."""
    attempts = [each for each in rows if each.verdicts] or rows[:1]
    column = next((n for n, h in enumerate(sheet.header) if folded(h) == "attempt"), None)
    if column is None or len(attempts) == 1:
        return attempts

    def number(attempt: Attempt) -> int:
        cell = attempt.cells[column].strip()
        if found := _ATTEMPT.fullmatch(cell):
            return int(found[1])
        if counting == "best":
            return 0
        raise InputError(
            f"line {attempt.line}: the attempt of {quoted(attempt.id)} is {quoted(cell)}, so their "
            "attempts have no order. Give it a number, or rename that column."
        )

    return sorted(attempts, key=number)


def _that_counts(attempts: list[Attempt], counting: Counting) -> Attempt:
    """Of equally good attempts, the last."""
    if counting == "last":
        return attempts[-1]
    return sorted(attempts, key=lambda each: (each.score, each.passed, not each.error))[-1]


def _absent(sheet: Sheet, rules: Rules, roster: Roster, id: str) -> Attempt:
    """It has the roster's cells, under any header that the sheet has too."""
    row = roster.rows[id]
    known = {same_id(heading): row.at(n) for n, heading in enumerate(roster.sheet.header)}
    own_id = roster.spelling_of(id)
    cells = [
        own_id if n == rules.ids else known.get(same_id(h), "") for n, h in enumerate(sheet.header)
    ]
    return Attempt(None, own_id, cells)
