"""Mark one person's answers, and name the mistake."""

import re
from itertools import pairwise
from typing import Annotated

import typer

from softmax_cli.cli import output
from softmax_cli.cli.command import ForStudent, Help, Positional, QuestionNumber
from softmax_cli.cli.load import load
from softmax_cli.cli.words import Flags, file_and_numbers, is_a_file, is_numbers
from softmax_cli.core.graph import Graph
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError, about
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.marking.key import AnswerKey
from softmax_cli.marking.marker import mark
from softmax_cli.reading import files
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.keys import PROBLEM, QUESTION
from softmax_cli.reading.papers import Pairs, answers_in, answers_in_file, split
from softmax_cli.reading.parts import names_any_stage
from softmax_cli.reading.problem import probably_meant

NOT_PASSED = 1


HELP = Help(
    "[FILE [ANSWERS] | LOGITS] [OPTIONS]",
    "--answer --hint --hidden --w2 --b2 --labels --target -T --digits --json -o",
    (PROBLEM, QUESTION),
)


def check(
    context: typer.Context,
    words: Positional = None,
    *,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUES", help="One stage's answer. Repeat it for more."),
    ] = None,
    answers: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your working, a name to a line, or JSON.")
    ] = None,
    hint: Annotated[bool, typer.Option("--hint", help="Give no right value away.")] = False,
    question: QuestionNumber = None,
    student: ForStudent = None,
    format: Annotated[str | None, output.format_option(output.FORMATS)] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
    top: output.Top = None,
) -> int:
    """\b
    Examples:
      softmax-cli check 2 1 0.1 --answer "0.659 0.242 0.099"
      softmax-cli check 2 1 0.1 --target 0 --answer loss=0.417
      softmax-cli check problem.json mine.txt

    Mark answers, find the first slip, and name the mistake. Ordinary rounding passes. An answer
    with no name is the probabilities. Other names are logits, exp, sum, loss, grad_W2 and so on,
    or one entry, as in p[1].

    The exit status is 0 for a pass and 1 otherwise.
    """
    out = output.chosen_output(output.FORMATS, format, as_json, path, standalone)
    flags: Flags = context.obj
    words, answer_words = _problem_and_answers(words or [], flags)
    answer = [*answer_words, *(answer or [])]
    if answers == files.STANDARD_INPUT and (answers in words or not (words or flags.has_numbers)):
        raise InputError("standard input holds the answers, so give the problem in a file.")
    problem = load(words, flags, question, student)
    if not isinstance(problem, Problem):
        raise InputError("check marks one question of a homework. Say which, as in --question 1.")
    key = AnswerKey(problem)
    reader = AnswerReader(key.solution.graph)
    saved = answers_in_file(answers, key.graph) if answers else []
    if not answer and not answers and problem.answers is not None:
        with about("answers"):
            saved = answers_in(problem.answers)
    typed = [pair for text in answer for pair in _pairs_in(text, key.graph)]
    marking = mark(key, reader.read_all(saved, typed))

    feedback = Feedback(marking, "student" if out.is_page else "user", hint=hint)
    if out.format == "json":
        from softmax_cli.render.marking_data import marking_data

        out.write_data(marking_data(feedback))
    else:
        from softmax_cli.lesson.marked import marked

        out.write_document(marked(feedback, top))
    for note in probably_meant(key.graph):
        output.note(f"Note: {note}")
    return 0 if marking.passed else NOT_PASSED


def _pairs_in(text: str, graph: Graph) -> Pairs:
    is_a_path = is_a_file(text) and not re.search(r"[=\s]", text)
    return answers_in_file(text, graph) if is_a_path or files.exists(text) else split(text, graph)


def _problem_and_answers(words: list[str], flags: Flags) -> tuple[list[str], list[str]]:
    """What follows a file is an answer, and so is all from a word such as loss=0.4 on."""
    starts = [
        n
        for n, word in enumerate(words)
        if _opens_an_answer(word, flags) or (n and is_a_file(word))
    ]
    file, _ = file_and_numbers(words[: min(starts, default=len(words))])
    if file is not None:
        starts = sorted({1, *starts})
    problem = words[: min(starts, default=len(words))]
    if problem and is_numbers(problem[0]) and flags.values.keys() & {"logits", "W2", "W", "Q"}:
        text = " ".join(problem)
        raise InputError(
            f'with no file, numbers are the logits. To have them marked, write --answer "{text}".'
        )
    answers = (" ".join(words[start:end]) for start, end in pairwise([*starts, len(words)]))
    return problem, [answer for answer in answers if answer]


def _opens_an_answer(word: str, flags: Flags) -> bool:
    """A problem's own text may be the first word, but that has several lines."""
    name, is_named, _ = word.partition("=")
    is_own = name.partition("[")[0].strip() in flags.values.get("let", ())
    return bool(is_named) and "\n" not in word and (is_own or names_any_stage(name))
