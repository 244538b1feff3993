"""Make up a problem, or be quizzed on one."""

import contextlib
import io
import random
import sys
from typing import Annotated

import typer

from softmax_cli.classroom.problems import practice_problem
from softmax_cli.core.problem import Answer, Problem
from softmax_cli.document.blocks import Document
from softmax_cli.errors import InputError
from softmax_cli.lesson import quiz
from softmax_cli.marking.marker import Marker
from softmax_cli.reading.answers import AnswerReader
from softmax_cli.reading.problem import read_problem
from softmax_cli.render.data import json_text

_USUAL_SIZE = 3


def practice(
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The same seed gives the same problem.")
    ] = None,
    hidden_size: Annotated[
        int, typer.Option(min=1, max=12, metavar="H", help="The number of activations.")
    ] = _USUAL_SIZE,
    classes: Annotated[
        int, typer.Option(min=2, max=10, metavar="C", help="The number of classes.")
    ] = _USUAL_SIZE,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the problem alone, as a problem file.")
    ] = False,
) -> int:
    """\b
    Examples:
      softmax-cli practice
      softmax-cli practice --seed 7 --classes 4
      softmax-cli practice --seed 7 --json | softmax-cli explain - --format latex

    Work a fresh problem on paper, one stage at a time. Each answer is marked at once.
    """
    seed = random.randrange(10_000) if seed is None else seed
    sizes = {"--hidden-size": hidden_size, "--classes": classes}
    options = "".join(f" {flag} {size}" for flag, size in sizes.items() if size != _USUAL_SIZE)
    fields = {"title": f"Practice problem, seed {seed}"}
    fields |= practice_problem(seed, hidden_size, classes)
    if as_json:
        sys.stdout.writelines(json_text(fields))
        return 0
    _Quiz(read_problem(fields)).play()
    # Printed as it is, so that it can be copied whole however narrow the terminal.
    print(f"  softmax-cli practice --seed {seed}{options} --json | softmax-cli explain -")
    return 0


class _Quiz:
    def __init__(self, problem: Problem) -> None:
        self._marker, self._reader = Marker(problem), AnswerReader(problem)
        self._accepted: dict[str, Answer] = {}
        self._solution = self._marker.key.shifted

    def play(self) -> None:
        _prepare_keyboard()
        _show(quiz.opening(self._solution))
        outcomes: list[quiz.Outcome] = []
        try:
            for stage in quiz.QUESTIONS:
                print()
                _show(quiz.question(stage))
                outcomes.append(self._ask(stage))
        except EOFError:
            print()
        except KeyboardInterrupt:
            print()
            raise
        print()
        _show(quiz.summary(outcomes))

    def _ask(self, stage: str) -> quiz.Outcome:
        outcome: quiz.Outcome = "right first time"
        while typed := _typed_line():
            try:
                answer = self._reader.read(stage, typed)
            except InputError as error:
                _show(quiz.not_understood(self._solution.problem, stage, error))
                continue
            marking = self._marker.mark({**self._accepted, stage: answer})
            _show(quiz.response(marking, stage))
            if marking.marks[stage].passes:
                self._accepted[stage], self._solution = answer, marking.solution
                return outcome
            outcome = "right after a hint"
        _show(quiz.working(self._solution, stage))
        return "shown"


def _prepare_keyboard() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    # Loading it makes the arrow keys work in input(). Windows has none, and needs none.
    with contextlib.suppress(ImportError):
        import readline  # noqa: F401


def _typed_line() -> str:
    if sys.stdin is None:
        raise EOFError
    typed = input("> ").strip()
    if not sys.stdin.isatty():
        print()
    return typed


def _show(document: Document) -> None:
    from softmax_cli.render.terminal import show

    show(document, sys.stdout)
