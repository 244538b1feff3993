"""The problem's flags, which the commands share, and the problem that they give."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

import typer

from softmax_cli.classroom.homework import Homework, homework_in
from softmax_cli.cli import help
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.networks import graph_of
from softmax_cli.reading import files
from softmax_cli.reading.fields import (
    ALL_ARRAYS,
    Fields,
    read_fields,
    replaced,
)
from softmax_cli.reading.problem import read_problem

Command: TypeAlias = Callable[..., int]
ProblemFile = Annotated[
    str | None,
    typer.Argument(
        metavar="[FILE]", help="A JSON problem, or - for standard input.", show_default=False
    ),
]


def for_a_class(flags: str, value: str, text: str) -> Any:
    return typer.Option(*flags.split(), metavar=value, help=text, rich_help_panel=help.CLASS)


Question = Annotated[
    int | None, for_a_class("--question", "N", "One question of a homework, from 1.")
]
ForStudent = Annotated[str | None, for_a_class("--for", "ID", "Use this student's own numbers.")]

# For each key of a problem: its flags, what its value is called in help, and its help.
_FLAGS = {
    help.PROBLEM: {
        "hidden": ("--hidden", "NUMBERS", "The H hidden activations."),
        "W2": ("--w2 --weights", "ROWS", 'The weights, as in "1 2; 3 4".'),
        "b2": ("--b2 --bias", "NUMBERS", "The C biases, or one for all. Left out: 0."),
        "logits": ("--logits", "NUMBERS", "Start from the logits, with no layer."),
        "probabilities": ("--probabilities", "NUMBERS", "Start from the probabilities."),
        "labels": ("--labels", "NAMES", "Class names, as in cat,dog,bird."),
        "target": ("--target", "CLASS", "The true class: a label, index or vector."),
    },
    help.WHOLE: {
        "x": ("--x", "NUMBERS", "The inputs, with a row for each sample."),
        "W": ("--w", "ROWS", "The same as --w2, for a single layer."),
        "b": ("--b", "NUMBERS", "The same as --b2."),
        "W1": ("--w1", "ROWS", "A hidden layer's weights."),
        "b1": ("--b1", "NUMBERS", "Its biases."),
        "activation": ("--activation", "NAME", "Its activation: relu, sigmoid, tanh or none."),
        "targets": ("--targets", "CLASSES", "The true class of each sample."),
        "sample": ("--sample", "K", "Work only this sample, counting from 0."),
        "learning_rate": ("--lr", "RATE", "Take one step of gradient descent."),
    },
    help.CONVENTIONS: {
        "layout": ("--layout", "HxC|CxH", "CxH: a row for each class, as in PyTorch."),
        "bias_in_weights": ("--bias-in-weights", "first|last", "Which weight is the bias."),
        "by_column": ("--by-column", "", "Samples are columns, not rows."),
        "reduction": ("--reduction", "mean|sum", "How losses combine. Left out: mean."),
        "log_base": ("--log-base", "e|2|10", "The unit of the loss. Left out: e."),
    },
    help.SAMPLING: {
        "temperature": ("--temperature", "T", "Divide the logits by T. explain takes several."),
        "top_k": ("--top-k", "K", "Keep the K likeliest classes, and renormalize."),
        "top_p": ("--top-p", "P", "Then keep the fewest whose share reaches P."),
    },
    help.ATTENTION: {
        "Q": ("--q", "ROWS", "The queries, a row for each token."),
        "K": ("--k", "ROWS", "The keys."),
        "V": ("--v", "ROWS", "The values."),
        "WQ": ("--wq", "ROWS", "With --x, in place of --q: Q = x · WQ."),
        "WK": ("--wk", "ROWS", "The same for K."),
        "WV": ("--wv", "ROWS", "The same for V."),
        "scores": ("--scores", "ROWS", "Start from the scores, in place of Q and K."),
        "divide_by": ("--divide-by", "D", "Left out: √d, or 1 from scores."),
        "mask": ("--mask", "ROWS", "causal, or numbers to add, with -inf to block."),
    },
    help.QUESTION: {
        "digits": ("--digits", "N", "The decimals to show, or to mark to."),
        "tolerance": ("--tolerance", "D", "Pass what is within D of the true value."),
        "ask": ("--ask", "NAME[=POINTS]", "A stage that is asked for. Repeat it."),
    },
}
_TYPES: dict[str, Any] = {
    "by_column": bool,
    "ask": list[str],
    "temperature": list[str],
    "sample": int,
}
FLAG_OF = {key: flag[0].split()[0] for group in _FLAGS.values() for key, flag in group.items()}

_HOW_TO_START = """there is no problem to work on. Give a JSON file or flags, as in:
  softmax-cli {command} --logits "2 1 0.1"{more}
  softmax-cli {command} --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"{more}
  softmax-cli {command} problem.json{more}"""


class Flags(NamedTuple):
    """The problem's flags, as typed."""

    values: Fields
    sample: int | None

    @property
    def has_numbers(self) -> bool:
        return any(key in self.values for key in ALL_ARRAYS)

    def over(self, path: str | None) -> Fields:
        """The file's fields, with any that a flag replaces."""
        return replaced(_fields_in(path), self.values)

    def homework(self, path: str | None, question: int | None = None) -> Homework:
        return homework_in(_fields_in(path), self.values, question)

    def or_piped(self, path: str | None, command: str, more: str = "") -> str | None:
        """With no file and no numbers, the problem must be on standard input."""
        if path is not None or self.has_numbers:
            return path
        if not _is_piped():
            raise InputError(_HOW_TO_START.format(command=command, more=more))
        return files.STANDARD_INPUT

    def problem(self, fields: Fields, student: str | None = None) -> Problem:
        """With the student's own numbers, where it varies any."""
        problem = read_problem(fields, self.sample)
        if problem.vary and self.sample is not None:
            raise InputError("--sample would change a student's numbers. Use --ask for one entry.")
        if student is None:
            return problem
        if not student.strip():
            raise InputError("--for needs a student's id.")
        from softmax_cli.classroom.own_numbers import for_student

        return for_student(graph_of(problem), student)


def _fields_in(path: str | None) -> Fields:
    if path and re.fullmatch(r"[-+]?[0-9.,]+", path) and not Path(path).exists():
        raise InputError(f'{path} stands alone. Put a list of numbers in quotes, as in "2 1 0.1".')
    return read_fields(path) if path else {}


def _is_piped() -> bool:
    stream: Any = sys.stdin
    return stream is not None and not stream.isatty() and bool(stream.buffer.peek(1))


def takes_problem(*, unlisted: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command the problem's flags. It receives them together, as `flags`."""

    def give_flags(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**options: Any) -> int:
            typed = {key: options.pop(key.lower()) for key in FLAG_OF}
            sample, temperatures = typed.pop("sample"), typed["temperature"] or [None]
            typed["temperature"] = temperatures if temperatures[1:] else temperatures[0]
            values = {
                key: files.text_or_path(value) if isinstance(value, str) else value
                for key, value in typed.items()
                if value is not None
            }
            return command(flags=Flags(values, sample), **options)

        own = inspect.signature(command).parameters.values()
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in own if each.name != "flags"]
        parameters += _parameters(unlisted)
        with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
        return with_flags

    return give_flags


def _parameters(unlisted: Collection[str]) -> list[inspect.Parameter]:
    parameters = []
    for group, flags in _FLAGS.items():
        for key, (names, value, text) in flags.items():
            option = typer.Option(
                *names.split(),
                metavar=value,
                help=text,
                rich_help_panel=group,
                hidden=key in unlisted,
            )
            annotation: Any = Annotated[_TYPES.get(key, str) | None, option]
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(
                inspect.Parameter(key.lower(), kind, default=None, annotation=annotation)
            )
    return parameters
