"""Every row of a sheet accounted for: it is marked, is another attempt, or is reported."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.classroom.attempts import Attempt, Marker
from softmax_cli.classroom.columns import Question, taken_by
from softmax_cli.classroom.ids import fault_in, same_id
from softmax_cli.classroom.roster import Roster
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.core.problem import Part
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import quoted

Counting: TypeAlias = Literal["best", "last"]


class Rules(NamedTuple):
    """With no column of `ids`, each row is a student."""

    ids: int | None = None
    roster: Roster | None = None
    counting: Counting = "best"


class Report(NamedTuple):
    """On a row that is no student's mark, or that could not be read in full."""

    line: int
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
        return [student for student in self.students if student.markings]

    @property
    def carried(self) -> list[int]:
        return sorted(set(range(len(self.sheet.header))) - set(taken_by(self.questions)))

    @property
    def max_score(self) -> Decimal:
        """Where a problem does not say what it asks for, each answer is worth 1."""
        asked = (worth for each in self.questions for worth in each.key.problem.ask.values())
        return sum(
            asked, Decimal(sum(len(q.columns) for q in self.questions if not q.key.problem.ask))
        )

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
        marks = [student.marks for student in self.handed_in]
        return {
            name: Counter(each[name].verdict for each in marks) for name, _, _ in self.answers()
        }


def grade_sheet(
    sheet: Sheet,
    questions: Sequence[Question],
    rules: Rules,
    progress: Callable[[int, float], None],
) -> Grades:
    marker, reports = Marker(questions, len(sheet.header)), list[Report]()
    attempts: dict[str | int, list[Attempt]] = defaultdict(list)
    for done, row in enumerate(sheet.rows, 1):
        id = "" if rules.ids is None else row.at(rules.ids).strip()
        if rules.ids is not None and (report := _unplaced(row, id, rules.roster, marker)):
            reports.append(report)
        elif row.line in sheet.absent and not marker.has_answers(row):
            cells = row.first(len(sheet.header))
            attempts[same_id(id) or row.line].append(Attempt(None, id, cells, {}))
        else:
            id = rules.roster.spelling_of(id) if rules.roster else id
            attempts[same_id(id) or row.line].append(marker.marked(row, id))
        progress(done, done / len(sheet.rows))

    counted = {whose: _that_counts(each, rules.counting) for whose, each in attempts.items()}
    for whose, each in attempts.items():
        for attempt in (attempt for attempt in each if attempt.error):
            other = "" if attempt is counted[whose] else " Another attempt counts."
            reports.append(Report(attempt.line or 0, attempt.error + other))
    students = list(counted.values())
    if roster := rules.roster:
        students = [counted.get(id) or _absent(sheet, rules, roster, id) for id in roster.rows]
    others = sum(map(len, attempts.values())) - len(counted)
    return Grades(sheet, questions, rules, students, others, sorted(reports))


def _unplaced(row: Row, id: str, roster: Roster | None, marker: Marker) -> Report | None:
    """A row that is nobody's is never merged with another, nor marked against any numbers."""
    if fault := fault_in(id):
        if marker.has_answers(row):
            return Report(row.line, f"it has answers, but {fault} It is not marked.")
        return Report(row.line, "it has no id and no answers, and is left out.", is_error=False)
    if roster and same_id(id) not in roster.rows:
        return Report(row.line, f"{quoted(id, 100)} is not on the roster. It is not marked.")
    return None


def _that_counts(attempts: list[Attempt], counting: Counting) -> Attempt:
    """Of equally good attempts, the last."""
    attempts = [each for each in attempts if each.markings] or attempts
    if counting == "last":
        return attempts[-1]
    return max(reversed(attempts), key=lambda each: (each.score, each.passed, not each.error))


def _absent(sheet: Sheet, rules: Rules, roster: Roster, id: str) -> Attempt:
    """It has the roster's cells, under any header that the sheet has too."""
    row = roster.rows[id]
    known = {same_id(heading): row.at(n) for n, heading in enumerate(roster.sheet.header)}
    own_id = roster.spelling_of(id)
    cells = [
        own_id if n == rules.ids else known.get(same_id(h), "") for n, h in enumerate(sheet.header)
    ]
    return Attempt(None, own_id, cells, {})
