"""Mark one person's answers, and name the mistake."""

import re
import sys
from typing import Annotated, Any

import typer

from softmax_cli.cli.options import Flags, Json, ProblemFile, Top, takes_problem, text_or_file
from softmax_cli.errors import InputError
from softmax_cli.marking.marker import Marker
from softmax_cli.reading import files
from softmax_cli.reading.answers import AnswerReader, answers_in, answers_in_file, named_answers
from softmax_cli.reading.problem import optional

NOT_PASSED = 1


@takes_problem
def check(
    file: ProblemFile = None,
    *,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="One stage's answer. Repeat it for more."),
    ] = None,
    answers: Annotated[
        str | None, typer.Option(metavar="FILE", help="A JSON object of answers, or -.")
    ] = None,
    hint: Annotated[bool, typer.Option("--hint", help="Give no right value away.")] = False,
    flags: Flags,
    top: Top = None,
    as_json: Json = False,
) -> int:
    """\b
    Examples:
      softmax-cli check problem.json --answer "0.557 0.318 0.124"
      softmax-cli check problem.json --answer "logits=2.2 1.64 0.7" --hint
      softmax-cli check --logits "2 1 0.1" --target 0 --answer loss=0.417

    Mark answers, find the first slip, and name the mistake. Right work passes however it was
    rounded. The exit status is 0 for a pass and 1 otherwise.

    An answer with no name is the probabilities. The names are products, dot_products, logits,
    scaled, max, shifted, exp, sum, probabilities, log_probabilities, prediction, loss,
    grad_logits, grad_b2, grad_W2 and grad_hidden.
    """
    if answers == files.STANDARD_INPUT and (file == answers or not (file or flags.has_numbers)):
        raise InputError("standard input holds the answers, so give the problem in a file.")
    problem, fields = flags.problem(file, "check", ' --answer "0.66 0.24 0.10"')
    named = answers_in_file(answers) if answers else {}
    if not answer and not answers:
        named = optional(fields, "answers", answers_in) or {}
    typed = named_answers(map(_name_and_value, answer or []))
    if "prediction" in typed:
        named.pop("label", None)
    marking = Marker(problem).mark(AnswerReader(problem).read_all(named | typed))

    if as_json:
        from softmax_cli.render.data import json_text
        from softmax_cli.render.marking_data import marking_data

        sys.stdout.writelines(json_text(marking_data(marking, hint=hint)))
    else:
        from softmax_cli.lesson.marked import marked
        from softmax_cli.render.terminal import show

        show(marked(marking, hint=hint, top=top), sys.stdout)
    return 0 if marking.passed else NOT_PASSED


def _name_and_value(text: str) -> tuple[str, Any]:
    # A bracket or a digit before the = shows a pasted keyword, as in dtype=float32.
    named = re.fullmatch(r"\s*([^\W\d][\w -]*?)\s*=(.*)", text, re.S)
    name, value = named.groups() if named else ("probabilities", text)
    return name, text_or_file(value)
