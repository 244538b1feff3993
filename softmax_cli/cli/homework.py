"""A homework's problems, with the numbers of the student that --for or --roster names."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from softmax_cli.classroom.homework import ClassProblem, Homework, homework_in, read_class_problem
from softmax_cli.classroom.record import drawn, issue, read_record
from softmax_cli.cli import output
from softmax_cli.cli.words import FLAG_OF, Flags, Source
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Phase
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields
from softmax_cli.render.progress import progress_bar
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


def question_sheets(
    paths: Mapping[str, Path | None],
    homework: Homework,
    flags: Flags,
    page: Callable[[str, list[Problem]], str],
    *,
    must_be_fair: bool,
) -> list[str]:
    """For each id, the page that is about to go to its path. Its numbers are put on record."""
    _refuse_blank([*paths])
    assigned = class_problems_in(homework.whole, flags)
    record = issue(homework, assigned, [*paths], must_be_fair=must_be_fair)
    pages: dict[str, str] = {}
    with progress_bar("page") as report:
        for id in paths:
            own = [
                record.problem_of(id, n) if record else assigned[n].problem for n in homework.picked
            ]
            pages[id] = page(id, own)
            report(len(pages), len(pages) / len(paths))
    if record:
        for id, path in paths.items():
            if id in record.new and path and _has_other_content(path, pages[id]):
                raise InputError(
                    f"{path} is another sheet, and {quoted(id)} is not in {record.path}, so its "
                    "numbers would be lost. Restore the record that it was made with, or use "
                    "another folder or name."
                )
        if record.new:
            record.save()
        whose = counted(len(record.sheets), "student")
        output.note(
            f"The numbers of {whose} are recorded in {record.path}. Keep it: grade needs it."
        )
    return [*pages.values()]


def _has_other_content(path: Path, page: str) -> bool:
    return path.is_file() and path.read_text("utf-8", "replace") not in ("", page)


def refuse_flags_off_the_record(homework: Homework, flags: Flags, through: Phase | None) -> None:
    """Sheets with own numbers are marked against the file, so it must say all that they do."""
    typed = [FLAG_OF[key] for key in flags.values] + (["--through"] if through else [])
    if typed and any(each.vary for each in class_problems_in(homework.whole, flags)):
        key = "ask" if typed[0] == "--through" else "it"
        raise InputError(
            f"{typed[0]} would change the sheets, and grade would not know. "
            f"Put {key} in the file, and leave out the flag."
        )


def _refuse_blank(ids: Sequence[str]) -> None:
    if not all(map(str.strip, ids)):
        raise InputError("--for needs a student's id.")
