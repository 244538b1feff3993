"""The options that commands share, and the problem that they give."""

import functools
import inspect
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from softmax_cli import limits
from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields, read_fields
from softmax_cli.reading.problem import read_problem

ProblemFile = Annotated[
    str | None,
    typer.Argument(
        metavar="[FILE]", help="A JSON problem, or - for standard input.", show_default=False
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Digits = Annotated[
    int, typer.Option(min=0, max=limits.DIGITS, metavar="N", help="Decimals for rounded values.")
]
Top = Annotated[
    int | None, typer.Option(min=1, metavar="K", help="Show only the K likeliest classes.")
]

# For each key of a problem: its flags, what its value is called in help, and its help.
_FLAGS = {
    "hidden": (["--hidden"], "NUMBERS", "The H hidden activations."),
    "W2": (["--w2", "--weights"], "ROWS", 'The weights, as in "1 2; 3 4".'),
    "b2": (["--b2", "--bias"], "NUMBERS", "The C biases, or one for all. Left out: 0."),
    "logits": (["--logits"], "NUMBERS", "Start from the logits, with no layer."),
    "layout": (["--layout"], "HxC|CxH", "CxH: a row for each class, as in PyTorch."),
    "labels": (["--labels"], "NAMES", "Class names, as in cat,dog,bird."),
    "temperature": (["--temperature"], "T", "Divide the logits by T."),
    "target": (["--target"], "CLASS", "The true class: a label, index or vector."),
    "log_base": (["--log-base"], "e|2|10", "The unit of the loss. The default is e."),
}
_SAMPLE = typer.Option("--sample", min=0, metavar="K", help="The row to use, from 0, of several.")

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
        return any(key in self.values for key in ("hidden", "W2", "b2", "logits"))

    def over(self, path: str | None) -> Fields:
        """The file's fields, with any that a flag replaces."""
        if path and re.fullmatch(r"[-+]?[0-9.,]+", path) and not Path(path).exists():
            raise InputError(
                f'{path} stands alone. Put a list of numbers in quotes, as in "2 1 0.1".'
            )
        return (read_fields(path) if path else {}) | self.values

    def problem(self, path: str | None, command: str, more: str = "") -> tuple[Problem, Fields]:
        if path is None and not self.has_numbers:
            if not _is_piped():
                raise InputError(_HOW_TO_START.format(command=command, more=more))
            path = files.STANDARD_INPUT
        fields = self.over(path)
        return read_problem(fields, self.sample), fields


def _is_piped() -> bool:
    stream: Any = sys.stdin
    return stream is not None and not stream.isatty() and bool(stream.buffer.peek(1))


def chosen_format(output: str | None, as_json: bool) -> str:
    if as_json and output not in (None, "json"):
        raise InputError(f"--json and --format {output} ask for two formats. Keep one.")
    return "json" if as_json else output or "table"


def text_or_file(value: str) -> str | Path:
    return Path(value) if files.names_a_file(value) else value


def takes_problem(command: Callable[..., int]) -> Callable[..., int]:
    """Give a command the problem's flags. It receives them together, as `flags`."""

    @functools.wraps(command)
    def with_flags(sample: int | None, **options: Any) -> int:
        typed = {key: options.pop(key.lower()) for key in _FLAGS}
        values = {key: text_or_file(value) for key, value in typed.items() if value is not None}
        return command(flags=Flags(values, sample), **options)

    annotations: dict[str, Any] = {
        key.lower(): Annotated[str | None, typer.Option(*names, metavar=value, help=text)]
        for key, (names, value, text) in _FLAGS.items()
    }
    annotations["sample"] = Annotated[int | None, _SAMPLE]
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = []
    for parameter in inspect.signature(command).parameters.values():
        if parameter.name == "flags":
            parameters += [
                inspect.Parameter(name, keyword, default=None, annotation=annotation)
                for name, annotation in annotations.items()
            ]
        else:
            parameters.append(parameter.replace(kind=keyword))
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags
