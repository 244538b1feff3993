"""A homework's problems, with the numbers of the student that --for or --roster names."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from softmax_cli.classroom.homework import ClassProblem, Homework, homework_in, read_class_problem
from softmax_cli.classroom.record import drawn, issue, read_record
from softmax_cli.cli import output
from softmax_cli.cli.words import FLAG_OF, Flags, Source
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields
from softmax_cli.reading.keys import OWN_LETTERS
from softmax_cli.text import counted, quoted


class Questions(NamedTuple):
    homework: Homework
    problems: list[Problem]


def load_for_a_class(
    source: Source, question: int | None, student: str | None
) -> Problem | Questions:
    homework = homework_of(source, question)
    problems = problems_for(student, homework, source.flags)
    return Questions(homework, problems) if homework.is_numbered else problems[0]


def homework_of(source: Source, question: int | None = None) -> Homework:
    path = source.path
    is_saved = path and path != files.STANDARD_INPUT and files.is_a_saved_file(path)
    file = Path(path).expanduser() if path and is_saved else None
    return homework_in(source.written, source.flags.values, question, file)


def class_problems_in(homework: Homework, flags: Flags) -> list[ClassProblem]:
    def read(fields: Fields) -> ClassProblem:
        assigned = read_class_problem(flags.read(fields), fields)
        if assigned.vary and flags.sample is not None:
            raise InputError("--sample would change a student's numbers. Use --ask for one entry.")
        return assigned

    return homework.each(read, homework.questions)


def problems_for(
    student: str | None, homework: Homework, flags: Flags, *, needs_a_sheet: bool = True
) -> list[Problem]:
    """It records nothing."""
    if student is None:
        return [each.problem for each in class_problems_in(homework, flags)]

    _refuse_blank([student])
    assigned = class_problems_in(homework.whole, flags)
    record = read_record(homework, assigned)
    if record and student in record:
        return [record.problem_of(student, question) for question in homework.picked]
    if record and needs_a_sheet:
        raise InputError(
            f"{quoted(student)} has no sheet in {record.path}. Check the id, or make them one "
            "with practice --for ID -o sheet.html."
        )
    problems = drawn(homework, assigned, student)
    if any(assigned[question].vary for question in homework.picked):
        output.note(
            f"Note: No sheet is on record for {quoted(student)}, so these are drawn afresh."
        )
    return problems


def issued_to(
    ids: Sequence[str], homework: Homework, flags: Flags, *, must_be_fair: bool
) -> dict[str, list[Problem]]:
    """For sheets that are about to be written, whose numbers are first put on record."""

    _refuse_blank(ids)
    assigned = class_problems_in(homework.whole, flags)
    varied = {key for question in homework.picked for key in assigned[question].vary}
    if typed := [key for key in flags.values if varied & {key, OWN_LETTERS.get(key)}]:
        raise InputError(
            f"{FLAG_OF[typed[0]]} replaces a varied input, which grade would not find in the "
            "file. Put it there."
        )
    record = issue(homework, assigned, ids, must_be_fair=must_be_fair)
    if record is None:
        return {id: [assigned[question].problem for question in homework.picked] for id in ids}
    whose = counted(len(record.sheets), "student")
    output.note(f"The numbers of {whose} are recorded in {record.path}. Keep it: grade needs it.")
    return {id: [record.problem_of(id, question) for question in homework.picked] for id in ids}


def _refuse_blank(ids: Sequence[str]) -> None:
    if not all(map(str.strip, ids)):
        raise InputError("--for needs a student's id.")
