"""Mark a whole class from a sheet of answers."""

import sys
from typing import Annotated

import typer

from softmax_cli.classroom.columns import answer_columns
from softmax_cli.classroom.grading import grade_sheet
from softmax_cli.classroom.headings import Headings
from softmax_cli.classroom.sheet import read_sheet
from softmax_cli.cli import output
from softmax_cli.cli.options import Flags, takes_problem
from softmax_cli.errors import InputError, about
from softmax_cli.lesson.class_report import class_report, columns_taken, warnings
from softmax_cli.marking.key import Key
from softmax_cli.reading import files
from softmax_cli.reading.problem import read_problem
from softmax_cli.render.gradebook import csv_text, grades_data
from softmax_cli.text import counted, quoted

_FORMATS = ("table", "json", "csv")


@takes_problem()
def grade(
    paths: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE SHEET", help="A JSON problem, and a .csv or .xlsx of answers."
        ),
    ],
    *,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE=HEADER", help="A column that holds an answer. Repeat it."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="HEADER", help="Count each student's best attempt only.")
    ] = None,
    flags: Flags,
    format: Annotated[str | None, output.format_option(_FORMATS)] = None,
    as_json: output.Json = False,
    path: output.File = None,
) -> int:
    """\b
    Examples:
      softmax-cli grade problem.json answers.csv
      softmax-cli grade problem.json form.xlsx --column "probabilities=Q1"
      softmax-cli grade problem.json answers.csv --output marks.csv

    Mark each row of a sheet as check would, give points, and show what the class got wrong.

    A column that is named for a stage, such as logits, or for an entry, such as P(dog), holds that
    answer. For other headers give --column, with the header or its beginning.
    """
    *file, sheet_path = paths
    if len(file) > 1 or not (file or flags.has_numbers) or file == [sheet_path]:
        raise InputError("give a problem and a sheet, as in: softmax-cli grade a.json answers.csv")
    problem_path = file[0] if file else None
    out = output.chosen_output(_FORMATS, format, as_json, path)
    key = Key(read_problem(flags.fields(problem_path, "grade"), flags.sample))
    headings = Headings(key.solution.graph, _mapped(column or []))
    with about(files.name_of(sheet_path)):
        sheet = read_sheet(sheet_path, headings)
        grades = grade_sheet(key, sheet, answer_columns(key, sheet, headings), student)

    if out.format == "json":
        out.write_data(grades_data(grades))
    elif out.format == "csv":
        # Excel reads a CSV as UTF-8 only if it has the mark.
        with_mark = sheet.has_mark or bool(out.path)
        out.write([csv_text(grades, with_mark=with_mark, on_terminal=out.is_terminal)])
        output.note(columns_taken(grades))
    else:
        out.write_document(class_report(grades))
    for warning in warnings(grades):
        output.note(f"Note: {warning}")
    if unreadable := grades.results["unreadable"]:
        sys.stdout.flush()
        rows = counted(len(grades.students), "row")
        raise InputError(f"{unreadable:,} of {rows} could not be read in full.")
    return 0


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
