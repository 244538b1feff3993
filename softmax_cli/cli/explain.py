"""Show the working, stage by stage."""

from typing import Annotated

import typer

from softmax_cli.cli import output
from softmax_cli.cli.options import Flags, ProblemFile, takes_problem
from softmax_cli.core.solution import Method
from softmax_cli.networks import solve
from softmax_cli.reading.doubts import probably_meant


@takes_problem()
def explain(
    file: ProblemFile = None,
    *,
    gradients: Annotated[
        bool, typer.Option("--gradients", help="Go on backward from the loss.")
    ] = False,
    round_steps: Annotated[
        bool, typer.Option("--round-steps", help="Round every stage, as on paper.")
    ] = False,
    no_shift: Annotated[bool, typer.Option("--no-shift", help="Leave out the max shift.")] = False,
    jacobian: Annotated[
        bool, typer.Option("--jacobian", help="Add the softmax's Jacobian.")
    ] = False,
    flags: Flags,
    format: Annotated[str | None, output.format_option(output.PAGES)] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
    top: output.Top = None,
) -> int:
    """\b
    Examples:
      softmax-cli explain --logits "2 1 0.1" --labels cat,dog,bird
      softmax-cli explain --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"
      softmax-cli explain problem.json --target 0 --gradients --output work.tex

    \b
    Show the working, stage by stage. A problem file looks like this:
      {"hidden": [1, 2], "W2": [[0.1, 0.4], [0.6, -0.9]], "b2": [0, 1]}

    A flag replaces the file's value. Paste numbers as numpy, PyTorch, MATLAB, LaTeX or a
    spreadsheet gives them, or name a .csv, .tsv, .txt, .json or .npy file.
    """
    out = output.chosen_output(output.PAGES, format, as_json, path, standalone)
    problem, _ = flags.problem(file, "explain")
    solution = solve(
        problem, Method(round_steps, not no_shift, gradients, ("jacobian",) if jacobian else ())
    )
    if out.format == "json":
        from softmax_cli.render.data import solution_data

        out.write_data(solution_data(solution))
    else:
        from softmax_cli.lesson.explanation import explanation

        out.write_document(explanation(solution, top, on_screen=not out.is_page))
    for doubt in probably_meant(solution.graph, is_working_shown=out.format != "json"):
        output.note(f"Note: {doubt}")
    return 0
