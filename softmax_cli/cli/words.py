"""A command's bare words and the problem's flags, as the keys of a problem."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.fields import Fields, formulas_by_name, of_the_problem, optional, replaced
from softmax_cli.reading.keys import ALL_ARRAYS, GROUPS, WHOLE, Key, key_named
from softmax_cli.reading.problem import fields_in, read_fields, read_problem
from softmax_cli.reading.settings import read_temperatures
from softmax_cli.text import quoted

# It picks from the problem, and so is no key of one.
_SAMPLE = Key("sample", "other", "--sample K", "Work only this sample.")
FLAGS = {title: [key for key in group if key.flags] for title, group in GROUPS.items()}
FLAGS[WHOLE].append(_SAMPLE)
FLAG_OF = {key.name: key.flags[-1] for group in FLAGS.values() for key in group}
_STARTS_AS_A_NUMBER = re.compile(r"(?i)[-+−]?(\.?\d|inf\b|e\^|√|(ln|exp|sqrt|tanh)[ (]*-?\.?\d)")
_PASTED = re.compile(r"[\[({=:\s]")
_FILE_NAME = re.compile(r"\.[A-Za-z]\w{0,11}\Z|\A[A-Za-z]:[\\/]")


class Flags(NamedTuple):
    """The problem's flags, as typed."""

    values: Fields
    sample: int | None
    # Only explain sets several temperatures side by side.
    compares_temperatures: bool = False

    @property
    def has_numbers(self) -> bool:
        return any(key in self.values for key in ALL_ARRAYS)

    def read(self, fields: Fields) -> Problem:
        temperatures = optional(fields, "temperature", read_temperatures) or []
        if not (self.compares_temperatures and temperatures[1:]):
            return read_problem(of_the_problem(fields), self.sample)
        problem = self.read(fields | {"temperature": temperatures[0]})
        return replace(problem, other_temperatures=tuple(temperatures[1:]))


class Source(NamedTuple):
    """A problem's keys as its file has them, and the flags, which have any bare numbers too."""

    path: str | None
    written: Fields
    flags: Flags


def flags_from(options: dict[str, Any]) -> Flags:
    """`options` are the parser's values, by key."""
    sample, temperatures = options.pop("sample"), options["temperature"]
    options["temperature"] = temperatures[0] if len(temperatures) == 1 else temperatures
    if options["let"]:
        options["let"] = formulas_by_name(options["let"])
    values = {
        key: files.text_or_path(value) if isinstance(value, str) else value
        for key, value in options.items()
        if value or value == ""
    }
    return Flags(values, sample)


def source_of(words: Sequence[str], flags: Flags) -> Source:
    file, numbers = file_and_numbers(words)
    if numbers and (not is_numbers(numbers[0]) or any(map(is_a_file, numbers))):
        extra = next(filter(is_a_file, numbers), numbers[0])
        raise InputError(f"{quoted(extra)} is one word too many. Give one file, or numbers.")
    is_pasted = file is not None and is_numbers(file)
    if (is_pasted and numbers) or ("logits" in flags.values and (numbers or is_pasted)):
        raise InputError(
            'the logits are given twice. For several samples, write "2 1; 0 3". '
            "A comma separates numbers, so for decimals write a point."
        )
    written = (fields_in(file) if is_pasted else read_fields(file)) if file else {}
    typed = _typed_fields(numbers) if numbers else {}
    has_bare_logits = "logits" in typed and not key_named(numbers[0].partition("=")[0])
    if has_bare_logits and ("logits" in written or "questions" in written):
        raise InputError(
            f"{file} has its own numbers, so those after it are not understood. To replace "
            "its logits, add --logits. To have an answer marked, use check."
        )
    return Source(file, written, flags._replace(values=replaced(typed, flags.values)))


def _typed_fields(words: Sequence[str]) -> Fields:
    """h=1,2 W=… are the lines of a problem, and never rows of logits."""
    gap = ", " if any(map(_is_one_formula, words)) else " "
    spaced = (("\n" if key_named(each.partition("=")[0]) else gap) + each for each in words)
    return fields_in("".join(spaced).lstrip(gap + "\n"))


def is_a_flag(word: str) -> bool:
    return word.startswith("-") and word != "-" and not _STARTS_AS_A_NUMBER.match(word)


def is_a_file(word: str) -> bool:
    """Or is meant as one: a mistyped name is never taken for numbers."""
    return word == files.STANDARD_INPUT or files.exists(word) or bool(_FILE_NAME.search(word))


def is_numbers(word: str) -> bool:
    looks_pasted = _PASTED.search(word) and re.search(r"\d", word)
    return bool(_STARTS_AS_A_NUMBER.match(word) or looks_pasted) and not is_a_file(word)


def file_and_numbers(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """The first word is the problem, unless it is only the first of several numbers."""
    is_one_of_several = len(words) > 1 and is_numbers(words[0]) and not _is_complete(words[0])
    return (None, list(words)) if is_one_of_several or not words else (words[0], list(words[1:]))


def _is_complete(text: str) -> bool:
    """Unlike "2" or the "[2," of a list that the shell has split."""
    is_closed = sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))
    has_several = bool(re.search(r"[^\s,;][\s,;]+[^\s,;]", text))
    return is_closed and has_several and not _is_one_formula(text)


def _is_one_formula(word: str) -> bool:
    """As "ln 2" and "e + 1" are, though they have spaces."""
    if " " not in word or "," in word:
        return False
    from softmax_cli.reading.number import is_number

    return is_number(word)
