"""Mark a whole class from a sheet of answers."""

from collections.abc import Iterator
from decimal import Decimal
from math import inf
from typing import Annotated, Any

import typer

from softmax_cli.classroom import class_report, columns, gradebook
from softmax_cli.classroom.attempts import Attempt, Handout, Papers
from softmax_cli.classroom.class_report import on_the_column
from softmax_cli.classroom.columns import Question
from softmax_cli.classroom.gradebook import Clash, read_roster
from softmax_cli.classroom.grading import Counting, Grades, Rules, grade_sheet, total_points
from softmax_cli.classroom.headings import Headings, column_of
from softmax_cli.classroom.homework import ClassProblem, Homework
from softmax_cli.classroom.marks_export import (
    feedback_page,
    grades_data,
    handout_of,
    marks_csv,
    marks_header,
    without_earlier_marks,
)
from softmax_cli.classroom.pages import (
    page_paths,
    refuse_question_sheets,
    refuse_too_many,
    write_pages,
)
from softmax_cli.classroom.record import record_to_grade_by, refuse_for_another_column
from softmax_cli.classroom.sheet import Sheet, read_sheet
from softmax_cli.cli import output
from softmax_cli.cli.command import Help, Positional
from softmax_cli.cli.homework import class_problems_in, homework_of
from softmax_cli.cli.words import Flags, source_of
from softmax_cli.errors import InputError, about
from softmax_cli.marking.key import AnswerKey
from softmax_cli.reading import files
from softmax_cli.reading.keys import QUESTION
from softmax_cli.reading.settings import one_decimal, one_of
from softmax_cli.render.progress import progress_bar
from softmax_cli.text import counted, printable, quoted

_FORMATS = ("table", "json", "csv")
_LONGEST_NAME = 100
# For an option: the one that it needs, and that in words.
_NEEDS = {
    "vary": ("roster", "--student and --roster, so that no mistyped id is marked"),
    "into": ("roster", "--roster, the gradebook's export"),
    "replace": ("into", "--into, the column for the scores"),
    "out_of": ("into", "--into, the column for the scores"),
    "feedback_format": ("feedback", "--feedback, the folder for the pages"),
    "sheets_by": ("roster", "--roster"),
    "roster_id": ("roster", "--roster"),
    "roster": ("student", "--student, the sheet's column of ids"),
    "attempt": ("student", "--student, the sheet's column of ids"),
}


HELP = Help(
    "FILE SHEET [OPTIONS]",
    "--column --student --roster --into --out-of --replace --feedback --ask --json -o",
    (QUESTION,),
)


def grade(
    context: typer.Context,
    words: Positional = None,
    *,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE=HEADER", help="A column that holds an answer. Repeat it."),
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help="The column of ids. One attempt each counts."),
    ] = None,
    attempt: Annotated[
        Counting | None, typer.Option(metavar="best|last", help="Which one. Left out: best.")
    ] = None,
    roster: Annotated[
        str | None, typer.Option(metavar="FILE", help="The class list, or a gradebook's export.")
    ] = None,
    roster_id: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help="Its ids, if not under --student's header."),
    ] = None,
    sheets_by: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help="Its column that the sheets were made for."),
    ] = None,
    into: Annotated[
        str | None,
        typer.Option(metavar="HEADER", help="Give the roster back, with the scores here."),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --into: replace scores that are there.")
    ] = False,
    out_of: Annotated[
        str | None, typer.Option(metavar="N", help="With --into: scale each total to N.")
    ] = None,
    feedback: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="Write a page for each student.")
    ] = None,
    feedback_format: Annotated[
        str | None, typer.Option(metavar="NAME", help="markdown (the default), latex or html.")
    ] = None,
    format: Annotated[str | None, output.format_option(_FORMATS)] = None,
    as_json: output.Json = False,
    path: output.File = None,
) -> int:
    """\b
    Examples:
      softmax-cli grade problem.json answers.csv
      softmax-cli grade problem.json form.xlsx --column "probabilities=Q1"
      softmax-cli grade homework.json answers.csv --student Email \\
        --roster gradebook.csv --into "Homework 4" -o upload.csv

    Mark each row of a .csv or .xlsx sheet as check would, and give points. A column that is named
    for a stage, such as logits or P(dog), holds that answer.

    In a homework, the question's number goes first, as in 2.loss. For other headers give
    --column, with the header or its beginning.
    """
    flags: Flags = context.obj
    file, sheet_path = _problem_and_sheet(words or [""], flags)
    if into is not None and (as_json or (format or "csv").lower() != "csv"):
        raise InputError("--into writes the roster as csv. Leave out --json and --format.")
    formats = _FORMATS if into is None else ("csv",)
    out = output.chosen_output(formats, format, as_json, path)
    with about("--feedback-format"):
        pages = output.Output(one_of([*output.SUFFIXES])(feedback_format or "markdown"), None, True)
    homework = homework_of(source_of(file, flags))
    assigned = class_problems_in(homework, flags)
    keys = homework.each(lambda each: AnswerKey(each.problem), assigned)
    varies = any(each.vary for each in assigned)
    _refuse_lone_options(context.params | {"vary": varies})

    record = record_to_grade_by(homework, assigned)
    headings = columns.headings_of(assigned, keys, _mapped(column or []))
    with about(files.name_of(sheet_path)):
        sheet, questions, ids, doubtful = _answers_in(
            sheet_path, homework, assigned, keys, headings, student
        )
    listed = None
    if roster and ids is not None:
        listed = read_roster(roster, roster_id or student or "", sheets_by)
    if record and listed:
        refuse_for_another_column(record, listed)
    if varies or feedback:
        refuse_too_many(len(listed.rows if listed else sheet.rows), len(keys))
    scores = None
    if listed and into is not None:
        scores = gradebook.column_for(listed, into, total_points(questions), _scale(out_of))
    out.refuse_to_overwrite()
    name_of = class_report.namer(sheet, questions)

    def hand_out(student: Attempt, papers: Papers) -> Handout:
        handout = Handout() if scores else handout_of(papers, out.format)
        if not feedback:
            return handout
        page = feedback_page(homework, name_of(student), student.score, papers)
        return handout._replace(page=pages.text_of(page))

    rules = Rules(ids, listed, attempt or "best", record)
    with about(files.name_of(sheet_path)), progress_bar("row") as progress:
        grades = grade_sheet(sheet, questions, rules, hand_out, progress)
    if feedback:
        paths = page_paths(feedback, output.SUFFIXES[pages.format], map(name_of, grades.handed_in))
        refuse_question_sheets(paths)
        write_pages(feedback, paths, [each.handout.page for each in grades.handed_in])
    clashes: list[Clash] = []
    if scores:
        totals = {student.id: student.score for student in grades.handed_in}
        text, clashes = gradebook.with_scores(scores, totals, replaces=replace)
        _write_csv(grades, out, text)
    else:
        _write_marks(grades, out)
    notes = [*class_report.notes(grades, doubtful), *(on_the_column(scores) if scores else ())]
    _report(grades, notes, clashes, files.name_of(sheet_path), files.name_of(roster or ""))
    return 0


def _problem_and_sheet(words: list[str], flags: Flags) -> tuple[list[str], str]:
    *file, sheet = words
    if len(file) > 1 or not (sheet and (file or flags.has_numbers)) or file == [sheet]:
        raise InputError("give a problem and a sheet, as in: softmax-cli grade a.json answers.csv")
    if file and files.suffix_of(sheet) == ".json":
        raise InputError(f"the problem goes first, as in: softmax-cli grade {sheet} {file[0]}")
    return file, sheet


def _refuse_lone_options(given: dict[str, Any]) -> None:
    for name, (needed, words) in _NEEDS.items():
        if given[name] not in (None, False) and not given[needed]:
            option = name if name == "vary" else f"--{name.replace('_', '-')}"
            raise InputError(f"{option} needs {words}.")


def _answers_in(
    path: str,
    homework: Homework,
    assigned: list[ClassProblem],
    keys: list[AnswerKey],
    headings: list[Headings],
    student: str | None,
) -> tuple[Sheet, list[Question], int | None, list[int]]:
    """The sheet, its columns of answers, its column of ids, and any that may hold answers too."""
    sheet = read_sheet(path, lambda cells: sum(each.count_in(cells) for each in headings))
    sheet = without_earlier_marks(sheet, [name for each in assigned for name in each.problem.let])
    questions = columns.questions_in(sheet, homework, assigned, keys, headings)
    ids = None if student is None else column_of(student, sheet.header)
    doubtful = columns.passed_over(sheet, questions, ids)
    columns.refuse_unmarked(sheet, questions, doubtful, is_mapped=bool(headings[0].mapped))
    return sheet, questions, ids, doubtful


def _report(
    grades: Grades, notes: list[str], clashes: list[Clash], sheet: str, roster: str
) -> None:
    for note in notes:
        output.note(f"Note: {note}")
    faults = [*_report_rows(grades, sheet), *_report_clashes(clashes, roster)]
    if faults := [*faults, *class_report.on_few_passes(grades)]:
        raise InputError("\nError: ".join(faults))


def _scale(out_of: str | None) -> Decimal | None:
    with about("--out-of"):
        wanted = "a number of points above 0"
        return None if out_of is None else one_decimal(out_of, lambda n: 0 < n < inf, wanted)


def _write_marks(grades: Grades, out: output.Output) -> None:
    if out.format == "json":
        out.write_data(grades_data(grades))
    elif out.format == "table":
        out.write_document(class_report.class_report(grades))
    else:
        # Excel reads a CSV as UTF-8 only if it has the mark.
        mark = "\ufeff" if grades.sheet.has_mark or out.path else ""
        _write_csv(grades, out, mark + marks_csv(grades))
        for usual, name in marks_header(grades).items():
            if name != usual:
                output.note(f'Note: The sheet has its own "{usual}", so ours is "{name}".')


def _write_csv(grades: Grades, out: output.Output, text: str) -> None:
    out.write([f"{printable(line)}\n" for line in text.splitlines()] if out.is_terminal else [text])
    output.note(f"{class_report.columns_taken(grades)} {class_report.in_all(grades)}")


def _report_clashes(clashes: list[Clash], source: str) -> Iterator[str]:
    """It notes each, and gives a sentence on any that stayed."""
    for clash in clashes:
        output.note(f"{source}, line {clash.line} ({clash.id}): {class_report.on_a_clash(clash)}")
    if stayed := [clash for clash in clashes if not clash.is_replaced]:
        said = f"{counted(len(stayed), 'score')} could not be entered."
        has_numbers = any(clash.is_a_number for clash in stayed)
        fix = " To replace the numbers that are there, add --replace." if has_numbers else ""
        yield said + fix


def _report_rows(grades: Grades, source: str) -> Iterator[str]:
    """It notes each, and gives a sentence on any that are errors."""
    name_of = class_report.namer(grades.sheet, grades.questions)
    for row, reason, is_error in grades.reports:
        place, name = f"line {row.line}", name_of(row)[:_LONGEST_NAME]
        whose = "" if name == place or name in reason else f" ({name})"
        output.note(f"{'' if is_error else 'Note: '}{source}, {place}{whose}: {reason}")
    if errors := sum(report.is_error for report in grades.reports):
        rows = counted(len(grades.sheet.rows), "row")
        yield f"{errors:,} of {rows} could not be marked in full."


def _mapped(options: list[str]) -> dict[str, str]:
    mapped: dict[str, str] = {}
    for option in options:
        stage, _, heading = option.partition("=")
        if not heading.strip() or stage in mapped:
            raise InputError(
                f'--column {quoted(option)}: give each stage once, as in "probabilities=Q1".'
            )
        mapped[stage] = heading
    return mapped
