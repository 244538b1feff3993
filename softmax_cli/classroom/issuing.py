"""Which numbers a student has: those on record or, until there are some, a draw."""

from collections.abc import Sequence

from softmax_cli.classroom.homework import Homework
from softmax_cli.classroom.keys import ClassProblem
from softmax_cli.classroom.own_numbers import (
    Draw,
    drawn_for,
    graph_to_draw_on,
    refuse_unfair,
    with_numbers,
)
from softmax_cli.classroom.record import Record, read_record, record_path
from softmax_cli.classroom.roster import Roster
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.networks import solve
from softmax_cli.text import quoted


def issue(
    homework: Homework, assigned: Sequence[ClassProblem], ids: Sequence[str], *, must_be_fair: bool
) -> Record | None:
    """Put these students on record, unless nothing is varied. `assigned` are all of the file's."""
    record = read_record(homework, assigned)
    if not any(each.vary for each in assigned):
        return None
    if homework.file is None:
        raise InputError(
            "vary: the students' numbers are recorded beside the problem's file, and this one has "
            "none. Save it, and name the file."
        )
    record = record or Record(record_path(homework.file), assigned)
    new = [id for id in ids if id not in record]

    def draws(question: int) -> list[Draw]:
        first_issued = record.as_first_issued(question)
        graph = graph_to_draw_on(first_issued.problem)
        drawn = [drawn_for(first_issued, graph, id) for id in new]
        if must_be_fair:
            refuse_unfair(first_issued, graph, drawn)
        # A formula may have no value at some student's numbers, as ln(z) has none below 0.
        for id, draw in zip(new, drawn, strict=True) if first_issued.problem.let else ():
            with about(f"the numbers for {id}"):
                solve(with_numbers(first_issued.problem, draw))
        return drawn

    for id, *own in zip(new, *homework.whole.each(draws, range(len(assigned))), strict=True):
        record.add(id, own)
    if new:
        record.save()
    return record


def drawn(homework: Homework, assigned: Sequence[ClassProblem], id: str) -> list[Problem]:
    """The questions that are picked, with numbers that are on no record."""

    def problem(each: ClassProblem) -> Problem:
        return with_numbers(each.problem, drawn_for(each, graph_to_draw_on(each.problem), id))

    return homework.each(problem, [assigned[n] for n in homework.picked])


def record_to_grade_by(homework: Homework, assigned: Sequence[ClassProblem]) -> Record | None:
    """None where nothing is varied."""
    record = read_record(homework, assigned)
    if not any(each.vary for each in assigned):
        return None
    if record is None:
        name = record_path(homework.file) if homework.file else "NAME.numbers.json, beside its file"
        raise InputError(
            f"there is no record of the numbers that the students were given: {name}.\n"
            "Copy it from where the sheets were made. If there is none, practice --roster makes "
            "it again, from the file and the ids as they were when the sheets went out."
        )
    return record


def refuse_for_another_column(record: Record, roster: Roster) -> None:
    """Where no id has a sheet, and those in another of the roster's columns do."""
    if any(roster.sheet_id_of(id) in record for id in roster.rows):
        return
    sheets = {
        heading.strip(): sum(row.at(column) in record for row in roster.rows.values())
        for column, heading in enumerate(roster.sheet.header)
    }
    if sheets[header := max(sheets, key=sheets.__getitem__)]:
        raise InputError(
            f"the sheets were made for the roster's {quoted(header)}, and not for its ids. "
            f'Nothing is written. Add --sheets-by "{header}".'
        )
