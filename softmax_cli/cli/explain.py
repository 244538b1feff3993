"""Show the working, stage by stage."""

from functools import partial
from typing import Annotated, Any

import numpy as np
import typer

from softmax_cli.cli import output
from softmax_cli.cli.command import ForStudent, Help, Positional, QuestionNumber
from softmax_cli.cli.load import load
from softmax_cli.core.evaluation import Method, Solution
from softmax_cli.core.problem import Problem
from softmax_cli.document import Document, whose
from softmax_cli.errors import InputError
from softmax_cli.networks import solve
from softmax_cli.reading.problem import probably_meant, unused_settings

_FORMATS = (*output.FORMATS, "svg")
HELP = Help(
    "[FILE | LOGITS] [OPTIONS]",
    "--hidden --w2 --layout --b2 --labels --target --gradients --lr -T --no-shift --exact --let "
    "--ask --brief --digits --json -o",
)


def explain(
    context: typer.Context,
    words: Positional = None,
    *,
    gradients: Annotated[
        bool, typer.Option("--gradients", help="Go on backward from the loss.")
    ] = False,
    round_steps: Annotated[
        bool, typer.Option("--round-steps", help="Round every stage, as on paper.")
    ] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Keep fractions, roots and powers of e.")
    ] = False,
    jacobian: Annotated[
        bool, typer.Option("--jacobian", help="Add the softmax's Jacobian.")
    ] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Only the results.")] = False,
    question: QuestionNumber = None,
    student: ForStudent = None,
    format: Annotated[str | None, output.format_option(_FORMATS)] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
    top: output.Top = None,
) -> int:
    """\b
    Examples:
      softmax-cli explain 2 1 0.1 --labels cat,dog,bird --target dog
      softmax-cli explain --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"
      softmax-cli explain --q "1 0" --k "1 0; 0 1" --v "2 0; 0 4"
      softmax-cli explain problem.txt --target 0 --gradients -o working.html

    Show the working, stage by stage. A problem file has JSON, or a line for each input, as in
    h = [1, 2]. Paste numbers as numpy, PyTorch, MATLAB or LaTeX has them.

    A flag replaces the file's value, and may itself name a .csv, .tsv, .txt, .json or .npy file.
    Give several temperatures in quotes to see them side by side.
    """
    out = output.chosen_output(_FORMATS, format, as_json, path, standalone)
    method = Method(round_steps, gradients, ("jacobian",) if jacobian else (), exact)
    loaded = load(words or [], context.obj._replace(compares_temperatures=True), question, student)
    data = partial(_data, is_brief=brief)
    working = partial(_working, top=top, out=out, is_brief=brief)
    if isinstance(loaded, Problem):
        solved = [_at_each_temperature(method, loaded)]
        if out.format == "json":
            out.write_data(data(solved[0]))
        elif out.format == "svg":
            out.write([_picture(solved[0], top)])
        else:
            out.write_document([*whose(student), *working(solved[0])])
    else:
        homework, problems = loaded
        solved = homework.each(partial(_at_each_temperature, method), problems)
        if out.format == "json":
            out.write_data({"title": homework.title, "questions": homework.each(data, solved)})
        elif out.format == "svg":
            raise InputError("a picture is of one question. Say which, as in --question 1.")
        else:
            out.write_document(homework.as_one(homework.each(working, solved), student))
    for first, *_ in solved:
        is_working_shown = out.format not in ("json", "svg") and not brief
        listed = first.stages if out.format == "json" and not brief else first.unasked
        shown = [*(s.name for s in listed if s.is_listed), *(p.stage for p in first.problem.ask)]
        notes = probably_meant(first.graph, is_working_shown=is_working_shown)
        for note in (*notes, *unused_settings(first.graph, shown)):
            output.note(f"Note: {note}")
    return 0


def _at_each_temperature(method: Method, problem: Problem) -> list[Solution]:
    others = map(problem.at_temperature, problem.other_temperatures)
    return [solve(each, method) for each in (problem, *others)]


def _data(solutions: list[Solution], *, is_brief: bool) -> dict[str, Any] | list[dict[str, Any]]:
    from softmax_cli.render.data import solution_data

    def data_of(solution: Solution) -> dict[str, Any]:
        if not is_brief:
            return solution_data(solution)
        from softmax_cli.lesson.summary import results

        return solution_data(solution, {part.stage for part in results(solution)})

    if len(solutions) == 1:
        return data_of(solutions[0])
    temperatures = (each.problem.arrays.get("temperature", np.ones(1)).item() for each in solutions)
    return [
        {"temperature": float(temperature), **data_of(solution)}
        for temperature, solution in zip(temperatures, solutions, strict=True)
    ]


def _working(
    solutions: list[Solution], top: int | None, out: output.Output, *, is_brief: bool
) -> Document:
    from softmax_cli.lesson.view import PAGE, SCREEN

    first, *beside = solutions
    style = PAGE if out.is_page else SCREEN
    if is_brief:
        from softmax_cli.lesson.summary import in_brief

        return in_brief(first, top, style, beside=beside)
    from softmax_cli.lesson.explanation import explanation

    can_draw = out.format == "html"
    return explanation(first, top, style, beside=beside, with_picture=can_draw)


def _picture(solutions: list[Solution], top: int | None) -> str:
    from softmax_cli.lesson.explanation import picture_of
    from softmax_cli.render.svg import svg

    picture = picture_of(solutions[0], top, solutions[1:])
    if picture is None:
        raise InputError(
            "the working stops before there is anything to draw. Ask for a later stage."
        )
    return svg(picture)
