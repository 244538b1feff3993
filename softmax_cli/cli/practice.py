"""Be quizzed on a problem, or hand one out as a question."""

import random
from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

import typer

from softmax_cli import limits
from softmax_cli.classroom import practice_problems
from softmax_cli.classroom.homework import Homework, homework_in
from softmax_cli.classroom.question_sheet import PHASES, question_parts, question_sheet
from softmax_cli.cli import output
from softmax_cli.cli.command import ForStudent, Help, Positional, QuestionNumber, for_a_class
from softmax_cli.cli.homework import (
    class_problems_in,
    homework_of,
    problems_for,
    question_sheets,
    refuse_flags_off_the_record,
)
from softmax_cli.cli.words import Flags, source_of
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Phase
from softmax_cli.errors import InputError
from softmax_cli.marking.key import AnswerKey
from softmax_cli.networks import solve
from softmax_cli.networks.needs import PHASE_OF
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields, replaced
from softmax_cli.reading.keys import PROBLEM
from softmax_cli.reading.parts import network_spellings, stage_named
from softmax_cli.text import counted

_USUAL_SIZE = 3
_PAGES = tuple(output.SUFFIXES)


HELP = Help(
    "[FILE | LOGITS] [OPTIONS]",
    "--through --seed --hidden-size --classes --target --for --roster --roster-id --json -o",
    (PROBLEM,),
)


def practice(
    context: typer.Context,
    words: Positional = None,
    *,
    through: Annotated[
        Phase | None,
        typer.Option(metavar="STAGE", help="probabilities, loss, gradients or update."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The same seed gives the same problem.")
    ] = None,
    hidden_size: Annotated[
        int | None,
        typer.Option(
            min=1, max=limits.PRACTICE_UNITS, metavar="H", help="Its activations. Left out: 3."
        ),
    ] = None,
    classes: Annotated[
        int | None,
        typer.Option(
            min=2, max=limits.PRACTICE_CLASSES, metavar="C", help="Its classes. Left out: 3."
        ),
    ] = None,
    question: QuestionNumber = None,
    student: ForStudent = None,
    roster: Annotated[
        str | None, for_a_class("--roster", "FILE", "Write a sheet for each student in it.")
    ] = None,
    roster_id: Annotated[
        str | None, for_a_class("--roster-id --student", "HEADER", "The roster's column of ids.")
    ] = None,
    format: Annotated[
        str | None, output.format_option(_PAGES, "markdown, latex or html: the question alone.")
    ] = None,
    as_json: output.Json = False,
    path: output.File = None,
    standalone: output.Standalone = False,
) -> int:
    """\b
    Examples:
      softmax-cli practice
      softmax-cli practice --through gradients
      softmax-cli practice --seed 7 -o question.html
      softmax-cli practice homework.json --for s1@example.edu -o s1.md

    Work a problem on paper, one stage at a time. Each answer is marked at once. The problem is
    your own, or a made-up one, which --json prints as a problem file.
    """
    if roster or roster_id:
        out = _for_a_roster(roster, roster_id, student, as_json, format, path)
    else:
        out = output.chosen_output(("quiz", "json", *_PAGES), format, as_json, path, standalone)
    if files.STANDARD_INPUT in (words or ()) and out.format == "quiz":
        raise InputError("the quiz reads your answers from standard input, so name a problem file.")
    file, _, flags = source = source_of(words or [], context.obj)
    choices = {"--seed": seed, "--hidden-size": hidden_size, "--classes": classes}
    if file or flags.has_numbers:
        _refuse_with_own_problem(choices, out)
        homework = homework_of(source, question)
        gradients = {"--gradients": ""} if through == "gradients" else {}
        command = _command(
            ["explain", file], {"--question": question, "--for": student} | gradients
        )
    else:
        choices["--seed"] = seed = random.randrange(10_000) if seed is None else seed
        fields = _made_up(seed, hidden_size or _USUAL_SIZE, classes or _USUAL_SIZE, through, flags)
        homework = homework_in(fields, {}, question)
        command = _command(["practice"], choices | {"--through": through, "--json": ""})
        command += " | softmax-cli explain -"
    if through and "ask" not in flags.values:
        for fields in [*homework.questions, *homework.whole.questions]:
            fields.pop("ask", None)

    if (roster or student is not None) and out.is_page:
        refuse_flags_off_the_record(homework, flags, through)

    def page(student: str | None, problems: list[Problem]) -> str:
        return out.text_of(question_sheet(homework, problems, through, student))

    if out.format == "quiz":
        from softmax_cli.cli.quiz import play

        assigned = problems_for(student, homework, flags, needs_a_sheet=False)
        play(homework, homework.each(AnswerKey, assigned), through, "" if flags.values else command)
    elif out.format == "json":
        graph = solve(class_problems_in(homework, flags)[0].problem).graph
        asked = [part.name for part in question_parts(graph, through)]
        # What is asked is how a problem file says that it goes on to the gradients.
        ask = {"ask": asked} if through == "gradients" else {}
        out.write_data(ask | _as_data(homework.questions[0]))
    elif roster and roster_id and path:
        _write_sheets(homework, flags, (roster, roster_id), out, path, page)
    elif student is not None:
        out.refuse_to_overwrite()
        out.write(question_sheets({student: out.path}, homework, flags, page, must_be_fair=False))
    else:
        out.write([page(None, problems_for(None, homework, flags))])
    return 0


def _for_a_roster(
    roster: str | None,
    header: str | None,
    student: str | None,
    as_json: bool,
    format: str | None,
    folder: str | None,
) -> output.Output:
    if not (roster and header and folder) or student is not None:
        raise InputError(
            "for a sheet for each student, give --roster FILE, --roster-id HEADER and "
            "--output FOLDER, and leave out --for."
        )
    if files.suffix_of(folder) in (*output.SUFFIXES.values(), ".pdf"):
        raise InputError("--output names a folder here. Choose the pages' kind with --format.")
    chosen = output.chosen_output(_PAGES, "json" if as_json else format, False, None)
    return chosen._replace(standalone=True)


def _write_sheets(
    homework: Homework,
    flags: Flags,
    roster: tuple[str, str],
    out: output.Output,
    folder: str,
    page: Callable[[str, list[Problem]], str],
) -> None:
    from softmax_cli.classroom.gradebook import read_roster
    from softmax_cli.classroom.pages import page_paths, refuse_too_many, write_pages

    ids = read_roster(*roster).ids
    refuse_too_many(len(ids), len(homework.whole.questions))
    paths = page_paths(folder, output.SUFFIXES[out.format], ids)
    places = dict(zip(ids, paths, strict=True))
    write_pages(folder, paths, question_sheets(places, homework, flags, page, must_be_fair=True))
    output.note(f"Wrote {counted(len(ids), 'question sheet')} in {folder}.")


def _made_up(seed: int, units: int, classes: int, through: Phase | None, flags: Flags) -> Fields:
    asked = (
        stage_named(name.partition("=")[0], network_spellings("classifier"))
        for each in flags.values.get("ask", ())
        for name in [each, *each.split(",")]
    )
    goals = [PHASE_OF[name] for name in asked if name]
    goals.append(through or ("update" if "learning_rate" in flags.values else "probabilities"))
    goal = max(goals, key=PHASES.index)
    title = {"title": f"Practice problem, seed {seed}"}
    fields = title | practice_problems.practice_problem(seed, units, classes)
    made: Fields = {}
    if goal != "probabilities":
        made["target"] = practice_problems.practice_target(seed, classes)
    made |= {"learning_rate": practice_problems.LEARNING_RATE} if goal == "update" else {}
    return replaced(fields | made, flags.values)


def _as_data(fields: Fields) -> dict[str, Any]:
    if any(isinstance(value, Path) for value in fields.values()):
        raise InputError("--json cannot take in another file. Type its values as a flag.")
    return fields


def _refuse_with_own_problem(choices: dict[str, int | None], out: output.Output) -> None:
    given = [flag for flag, value in choices.items() if value is not None]
    if given := given + (["--json"] if out.format == "json" else []):
        raise InputError(f"{given[0]} is for a made-up problem. Leave it out, or leave out yours.")


def _command(words: list[str | None], options: Mapping[str, object]) -> str:
    """For any shell. An option that is None is left out, and one that is "" has no value."""
    pairs = ((flag, str(value)) for flag, value in options.items() if value is not None)
    typed = [word for word in chain(words, *pairs) if word]
    return " ".join(["softmax-cli", *(f'"{word}"' if " " in word else word for word in typed)])
