"""Show the working, stage by stage."""

import sys
from typing import Annotated, Literal

import typer

from softmax_cli.cli.options import (
    Digits,
    Flags,
    Json,
    ProblemFile,
    Top,
    chosen_format,
    takes_problem,
)
from softmax_cli.core.solution import Method, Solution
from softmax_cli.errors import InputError

Format = Literal["table", "json", "markdown", "latex"]


@takes_problem
def explain(
    file: ProblemFile = None,
    *,
    flags: Flags,
    gradients: Annotated[
        bool, typer.Option("--gradients", help="Go on backward from the loss.")
    ] = False,
    digits: Digits = 3,
    round_steps: Annotated[
        bool, typer.Option("--round-steps", help="Round every stage, as on paper.")
    ] = False,
    no_shift: Annotated[bool, typer.Option("--no-shift", help="Leave out the max shift.")] = False,
    top: Top = None,
    output: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, metavar="NAME", help="table, json, markdown or latex."
        ),
    ] = None,
    as_json: Json = False,
    standalone: Annotated[
        bool, typer.Option("--standalone", help="With latex: a whole document.")
    ] = False,
) -> int:
    """\b
    Examples:
      softmax-cli explain --logits "2 1 0.1" --labels cat,dog,bird
      softmax-cli explain --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"
      softmax-cli explain problem.json --target 0 --gradients --format latex

    \b
    Show the working, stage by stage. A problem file looks like this:
      {"hidden": [1, 2], "W2": [[0.1, 0.4], [0.6, -0.9]], "b2": [0, 1]}

    A flag replaces the file's value. Paste numbers as numpy, PyTorch, MATLAB, LaTeX or a
    spreadsheet gives them, or name a .csv, .tsv, .txt, .json or .npy file.
    """
    chosen = chosen_format(output, as_json)
    if standalone and chosen != "latex":
        raise InputError("--standalone goes with --format latex. Add that, or leave it out.")
    problem, _ = flags.problem(file, "explain")
    solution = Solution(problem, Method(digits, round_steps, not no_shift, gradients))

    # Each format loads only its own code: start-up is most of this command's time.
    if chosen == "json":
        from softmax_cli.render.data import json_text, solution_data

        sys.stdout.writelines(json_text(solution_data(solution)))
        return 0
    from softmax_cli.lesson.explanation import explanation

    document = explanation(solution, top)
    if chosen == "markdown":
        from softmax_cli.render.markdown import markdown

        sys.stdout.write(markdown(document))
    elif chosen == "latex":
        from softmax_cli.render.latex import latex

        sys.stdout.write(latex(document, standalone=standalone))
    else:
        from softmax_cli.render.terminal import show

        show(document, sys.stdout)
    return 0
