"""Mark a whole class from a sheet of answers."""

import io
import sys
from typing import Annotated, Literal

import typer

from softmax_cli.classroom.grading import Grades, grade_sheet
from softmax_cli.cli.options import Flags, Json, chosen_format, takes_problem
from softmax_cli.errors import InputError, about
from softmax_cli.lesson.class_report import class_report, columns_taken
from softmax_cli.reading import files
from softmax_cli.reading.tables.sheet import read_sheet
from softmax_cli.render.data import json_text
from softmax_cli.render.gradebook import grades_data, write_csv
from softmax_cli.text import counted, printable, quoted


@takes_problem
def grade(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="FILE SHEET", help="A JSON problem, and a CSV of answers."),
    ],
    *,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="STAGE=HEADER", help="A column that holds an answer. Repeat it."),
    ] = None,
    output: Annotated[
        Literal["table", "json", "csv"] | None,
        typer.Option("--format", case_sensitive=False, metavar="NAME", help="table, json or csv."),
    ] = None,
    as_json: Json = False,
    flags: Flags,
) -> int:
    """\b
    Examples:
      softmax-cli grade problem.json answers.csv
      softmax-cli grade problem.json form.csv --column "probabilities=Q1"
      softmax-cli grade problem.json answers.csv --format csv > marks.csv

    Mark each row of a sheet as check would, then show what the class got wrong.

    A column that is named for a stage, such as logits or probabilities, holds that answer.
    probabilities_0, probabilities_1 and so on hold one class each. Other columns are carried
    through.
    """
    chosen = chosen_format(output, as_json)
    *file, sheet_path = paths
    if len(file) > 1 or not (file or flags.has_numbers) or file == [sheet_path]:
        raise InputError("give a problem and a sheet, as in: softmax-cli grade a.json answers.csv")
    problem, _ = flags.problem(file[0] if file else None, "grade")
    mapped = _mapped(column or [])
    with about(files.name_of(sheet_path)):
        sheet = read_sheet(files.read_text(sheet_path), problem, mapped)
    grades = grade_sheet(problem, sheet)
    _write(grades, chosen)
    if unreadable := grades.results["unreadable"]:
        sys.stdout.flush()
        raise InputError(f"{unreadable:,} of {counted(len(sheet.rows), 'row')} could not be read.")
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


def _write(grades: Grades, chosen: str) -> None:
    if chosen == "json":
        sys.stdout.writelines(json_text(grades_data(grades)))
    elif chosen == "csv":
        print(printable(columns_taken(grades.sheet)), file=sys.stderr)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(newline="")
        write_csv(grades, sys.stdout)
    else:
        from softmax_cli.render.terminal import show

        show(class_report(grades), sys.stdout)
