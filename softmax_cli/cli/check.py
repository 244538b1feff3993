"""Mark one person's answers, and name the mistake."""

from typing import Annotated

import typer

from softmax_cli.cli import output
from softmax_cli.cli.options import Flags, ForStudent, ProblemFile, Question, takes_problem
from softmax_cli.errors import InputError
from softmax_cli.lesson.feedback import Feedback
from softmax_cli.marking.key import Key
from softmax_cli.marking.marker import mark
from softmax_cli.reading import files
from softmax_cli.reading.answers import AnswerReader, answers_in, answers_in_file
from softmax_cli.reading.doubts import probably_meant
from softmax_cli.reading.fields import optional

NOT_PASSED = 1


@takes_problem()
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
    question: Question = None,
    student: ForStudent = None,
    flags: Flags,
    format: Annotated[str | None, output.format_option(output.PAGES)] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
    top: output.Top = None,
) -> int:
    """\b
    Examples:
      softmax-cli check problem.json --answer "0.557 0.318 0.124"
      softmax-cli check problem.json --answer "logits=2.2 1.64 0.7" --hint
      softmax-cli check --logits "2 1 0.1" --target 0 --answer loss=0.417

    Mark answers, find the first slip, and name the mistake. Ordinary rounding passes. The exit
    status is 0 for a pass and 1 otherwise.

    An answer with no name is the probabilities. A name is any key of explain --json, such as
    logits, exp, sum, loss or grad_W2, or one entry, as in p[1] or grad_W2[0,1].
    """
    out = output.chosen_output(output.PAGES, format, as_json, path, standalone)
    if answers == files.STANDARD_INPUT and (file == answers or not (file or flags.has_numbers)):
        raise InputError("standard input holds the answers, so give the problem in a file.")
    homework = flags.homework(flags.or_piped(file, "check", ' --answer "0.66 0.24 0.10"'), question)
    if homework.is_numbered:
        raise InputError("check marks one question of a homework. Say which, as in --question 1.")
    (fields,) = homework.questions
    key = Key(flags.problem(fields, student))
    reader = AnswerReader(key.solution.graph)
    saved = answers_in_file(answers) if answers else []
    if not answer and not answers:
        saved = optional(fields, "answers", answers_in) or []
    typed = [pair for text in answer or [] for pair in reader.split(text)]
    marking = mark(key, reader.read_all(saved, typed))

    feedback = Feedback(marking, "student" if out.is_page else "user", hint=hint)
    if out.format == "json":
        from softmax_cli.render.marking_data import marking_data

        out.write_data(marking_data(feedback))
    else:
        from softmax_cli.lesson.marked import marked

        out.write_document(marked(feedback, top))
    for doubt in probably_meant(key.graph):
        output.note(f"Note: {doubt}")
    return 0 if marking.passed else NOT_PASSED
