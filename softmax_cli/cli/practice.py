"""Be quizzed on a problem, or hand one out as a question."""

import random
from pathlib import Path
from typing import Annotated, Any

import typer

from softmax_cli.classroom import asking, problems
from softmax_cli.cli import output
from softmax_cli.cli.options import Flags, ProblemFile, takes_problem
from softmax_cli.core.stage import Phase
from softmax_cli.errors import InputError
from softmax_cli.marking.key import Key
from softmax_cli.networks.classifier import every_stage
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields, replaced
from softmax_cli.reading.parts import stage_named
from softmax_cli.reading.problem import read_problem

_USUAL_SIZE = 3
_PAGES = ("markdown", "latex")


@takes_problem()
def practice(
    file: ProblemFile = None,
    *,
    through: Annotated[
        Phase | None,
        typer.Option(metavar="STAGE", help="probabilities, loss, gradients or update."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The same seed gives the same problem.")
    ] = None,
    hidden_size: Annotated[
        int | None, typer.Option(min=1, max=12, metavar="H", help="Its activations. Left out: 3.")
    ] = None,
    classes: Annotated[
        int | None, typer.Option(min=2, max=10, metavar="C", help="Its classes. Left out: 3.")
    ] = None,
    flags: Flags,
    format: Annotated[
        str | None, output.format_option(_PAGES, "markdown or latex: the question alone.")
    ] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
) -> int:
    """\b
    Examples:
      softmax-cli practice
      softmax-cli practice problem.json --target 0 --through gradients
      softmax-cli practice --seed 7 --output question.tex

    Work a problem on paper, one stage at a time. Each answer is marked at once. The problem is
    your own, or a made-up one, which --json prints as a problem file.
    """
    formats = ("quiz", "json", *_PAGES)
    out = output.chosen_output(formats, format, as_json, path, standalone)
    choices = {"--seed": seed, "--hidden-size": hidden_size, "--classes": classes}
    if file or flags.has_numbers:
        _refuse_with_own_problem(choices, file, out)
        fields = flags.over(file)
        command = f"softmax-cli explain {_in_quotes(file)}" if file and not flags.values else ""
        command += " --gradients" * (bool(command) and through == "gradients")
    else:
        choices["--seed"] = seed = random.randrange(10_000) if seed is None else seed
        fields = _made_up(seed, hidden_size or _USUAL_SIZE, classes or _USUAL_SIZE, through, flags)
        options = {**choices, "--through": through}
        command = "".join(
            f" {flag} {value}" for flag, value in options.items() if value is not None
        )
        command = f"softmax-cli practice{command} --json | softmax-cli explain -" * (
            not flags.values
        )
    if through and "ask" not in flags.values:
        fields.pop("ask", None)
    key = Key(read_problem(fields, flags.sample))

    if out.format == "quiz":
        from softmax_cli.cli.quiz import Quiz

        Quiz(key, asking.quiz_parts(key.graph, through)).play(command)
    elif out.format == "json":
        asked = [part.name for part in asking.question_parts(key.graph, through)]
        # What is asked is how a problem file says that it goes on to the gradients.
        out.write_data(({"ask": asked} if through == "gradients" else {}) | _as_data(fields))
    else:
        from softmax_cli.lesson.question import question

        out.write_document(question(key.solution, asking.question_parts(key.graph, through)))
    return 0


def _made_up(seed: int, units: int, classes: int, through: Phase | None, flags: Flags) -> Fields:
    asked = (
        stage_named(name.partition("=")[0], "classifier")
        for each in flags.values.get("ask", ())
        for name in [each, *each.split(",")]
    )
    goals = [every_stage()[name] for name in asked if name]
    goals.append(through or ("update" if "learning_rate" in flags.values else "probabilities"))
    goal = max(goals, key=asking.PHASES.index)
    fields = {"title": f"Practice problem, seed {seed}"} | problems.practice_problem(
        seed, units, classes
    )
    made: Fields = (
        {"target": problems.practice_target(seed, classes)} if goal != "probabilities" else {}
    )
    made |= {"learning_rate": problems.LEARNING_RATE} if goal == "update" else {}
    return replaced(fields | made, flags.values)


def _as_data(fields: Fields) -> dict[str, Any]:
    if any(isinstance(value, Path) for value in fields.values()):
        raise InputError("--json cannot take in another file. Type its values as a flag.")
    return fields


def _refuse_with_own_problem(
    choices: dict[str, int | None], file: str | None, out: output.Output
) -> None:
    given = [flag for flag, value in choices.items() if value is not None]
    if given := given + ["--json"] * (out.format == "json"):
        raise InputError(f"{given[0]} is for a made-up problem. Leave it out, or leave out yours.")
    if file == files.STANDARD_INPUT and out.format == "quiz":
        raise InputError("the quiz reads your answers from standard input, so name a problem file.")


def _in_quotes(path: str) -> str:
    return f'"{path}"' if " " in path else path
