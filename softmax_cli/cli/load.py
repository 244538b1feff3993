"""The problem's flags, which the commands share, and the problem that they give."""

import functools
import inspect
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

import typer

from softmax_cli.classroom.homework import Homework
from softmax_cli.classroom.homework_file import homework_in
from softmax_cli.classroom.keys import Posed, read_posed
from softmax_cli.cli import help
from softmax_cli.cli.arguments import file_and_numbers, is_a_file, is_numbers, is_one_formula
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.problem.fields import Fields, of_the_problem, replaced
from softmax_cli.reading.problem.keys import ALL_ARRAYS, GROUPS, WHOLE, Key, key_named
from softmax_cli.reading.problem.written import fields_in, read_fields
from softmax_cli.text import quoted

Body: TypeAlias = Callable[..., int]

# A file, and any bare numbers.
Positional = Annotated[list[str] | None, typer.Argument()]


def for_a_class(flags: str, value: str, text: str) -> Any:
    return typer.Option(*flags.split(), metavar=value, help=text, rich_help_panel=help.CLASS)


QuestionNumber = Annotated[
    int | None, for_a_class("--question", "N", "One question of a homework, from 1.")
]
ForStudent = Annotated[str | None, for_a_class("--for", "ID", "Use this student's own numbers.")]

# It picks from the problem, and so is no key of one.
_SAMPLE = Key("sample", "other", "--sample K", "Work only this sample, counting from 0.")
_FLAGS = {title: [key for key in group if key.flags] for title, group in GROUPS.items()}
_FLAGS[WHOLE].append(_SAMPLE)
_TYPES: dict[str, Any] = {
    "by_column": bool,
    "no_shift": bool,
    "ask": list[str],
    "let": list[str],
    "temperature": list[str],
    "sample": int,
}
FLAG_OF = {key.name: key.flags[-1] for group in _FLAGS.values() for key in group}

_HOW_TO_START = """there is no problem to work on. Give numbers, flags or a file, as in:
  softmax-cli {command} 2 1 0.1{more}
  softmax-cli {command} --hidden "1 2" --w2 "0.1 0.4; 0.6 -0.9" --b2 "0 1"{more}
  softmax-cli {command} problem.json{more}"""


class Flags(NamedTuple):
    """The problem's flags, as typed."""

    values: Fields
    sample: int | None
    # Whether the logits among them had no flag and no name.
    has_bare_logits: bool = False

    @property
    def has_numbers(self) -> bool:
        return any(key in self.values for key in ALL_ARRAYS)

    def with_words(self, words: Sequence[str]) -> tuple[str | None, "Flags"]:
        """The file, if the words have one, and these flags with any bare numbers as the logits."""
        file, numbers = file_and_numbers(words)
        if numbers and (not is_numbers(numbers[0]) or any(map(is_a_file, numbers))):
            extra = next(filter(is_a_file, numbers), numbers[0])
            raise InputError(f"{quoted(extra)} is one word too many. Give one file, or numbers.")
        is_pasted = file is not None and is_numbers(file)
        if (is_pasted and numbers) or ("logits" in self.values and (numbers or is_pasted)):
            raise InputError(
                'the logits are given twice. For several samples, write "2 1; 0 3". '
                "A comma separates numbers, so for decimals write a point."
            )
        # h=1,2 W=… are the lines of a problem, and never rows of logits.
        gap = ", " if any(map(is_one_formula, numbers)) else " "
        spaced = (("\n" if key_named(each.partition("=")[0]) else gap) + each for each in numbers)
        typed = fields_in("".join(spaced).lstrip(gap + "\n")) if numbers else {}
        is_bare = "logits" in typed and not key_named(numbers[0].partition("=")[0])
        return file, self._replace(values=replaced(typed, self.values), has_bare_logits=is_bare)

    def over(self, path: str | None) -> Fields:
        """The file's fields, with any that a flag replaces."""
        return of_the_problem(replaced(_fields_in(path), self.values))

    def homework(self, path: str | None, question: int | None = None) -> Homework:
        written = _fields_in(path)
        if self.has_bare_logits and ("logits" in written or "questions" in written):
            raise InputError(
                f"{path} has its own numbers, so those after it are not understood. To replace "
                "its logits, add --logits. To have an answer marked, use check."
            )
        is_saved = path and path != files.STANDARD_INPUT and files.is_a_saved_file(path)
        file = Path(path).expanduser() if path and is_saved else None
        return homework_in(written, self.values, question, file)

    def or_piped(self, path: str | None, command: str, more: str = "") -> str | None:
        """With no file and no numbers, the problem must be on standard input."""
        if path is not None or self.has_numbers:
            return path
        if not files.is_piped():
            raise InputError(_HOW_TO_START.format(command=command, more=more))
        return files.STANDARD_INPUT

    def posed(self, fields: Fields) -> Posed:
        posed = read_posed(fields, self.sample)
        if posed.vary and self.sample is not None:
            raise InputError("--sample would change a student's numbers. Use --ask for one entry.")
        return posed


def _fields_in(path: str | None) -> Fields:
    """The argument may be the problem's own text."""
    if not path:
        return {}
    return fields_in(path) if is_numbers(path) else read_fields(path)


def takes_problem(*, unlisted: Collection[str] = ()) -> Callable[[Body], Body]:
    """Give a command the problem's flags. It receives them together, as `flags`."""

    def give_flags(command: Body) -> Body:
        @functools.wraps(command)
        def with_flags(**options: Any) -> int:
            typed = {key: options.pop(key.lower()) for key in FLAG_OF}
            sample, temperatures = typed.pop("sample"), typed["temperature"] or [None]
            typed["temperature"] = temperatures if temperatures[1:] else temperatures[0]
            if typed["let"]:
                from softmax_cli.reading.problem.formulas import by_name

                typed["let"] = by_name(typed["let"])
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
    for title, group in _FLAGS.items():
        for key in group:
            option = typer.Option(
                *key.flags,
                metavar="".join(key.usage.split()[len(key.flags) :]),
                help=key.help,
                rich_help_panel=title,
                hidden=key.name in unlisted,
            )
            annotation: Any = Annotated[_TYPES.get(key.name, str) | None, option]
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(
                inspect.Parameter(key.name.lower(), kind, default=None, annotation=annotation)
            )
    return parameters
