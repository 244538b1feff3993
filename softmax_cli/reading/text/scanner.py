"""A cursor over pasted text, which knows how to point at a fault."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import NoReturn

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.text import quoted

# One character for one, so that places in the text stay put.
_PLAIN = str.maketrans("−–‐‑﹣－’′\u2002\u2003\r", "------''  \n")
_QUOTED_OR_BRACKET = re.compile(r"""(?<![\w\])])(['"])[^\n]{0,200}?\1|[][(){}]""")
_WORD_EDGE = re.compile(r"[\s,;&\[\]]")


class NotANumber(InputError):
    """Text that the grammar does not take, as against numbers that do not fit."""


def plain(text: str) -> str:
    """With one kind of line break, dash and apostrophe."""
    return (
        text
        if text.isascii() and "\r" not in text
        else text.replace("\r\n", "\n").translate(_PLAIN)
    )


def outside_brackets(text: str) -> str:
    """The text with whatever is in brackets or quotes blanked out by _, so that places stay put."""
    pieces, depth, start = [], 0, 0
    for mark in _QUOTED_OR_BRACKET.finditer(text):
        first, last = mark.span()
        if mark[0] in "([{":
            if not depth:
                pieces.append(text[start:last])
                start = last
            depth += 1
        elif mark[0] in ")]}":
            if depth == 1:
                pieces.append("_" * (first - start))
                start = first
            depth = max(depth - 1, 0)
        elif not depth:
            pieces += [text[start : first + 1], "_" * (last - first - 2)]
            start = last - 1
    return "".join(pieces) + ("_" * (len(text) - start) if depth else text[start:])


def split_outside_brackets(text: str, separator: str) -> list[str]:
    cuts = [n for n, each in enumerate(outside_brackets(text)) if each == separator]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


class Scanner:
    def __init__(self, text: str, *, decimal_comma: bool = False) -> None:
        self.text = plain(text)
        self.decimal_comma = decimal_comma
        self.at = 0
        self._depth = 0

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.at)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.text, self.at)
        if found:
            self.at = found.end()
        return found

    def follows(self, at: int, marks: str) -> bool:
        """Whether only spaces stand between this place and one of the marks, or the start."""
        while at and self.text[at - 1] in " $":
            at -= 1
        return not at or self.text[at - 1] in marks

    @property
    def finished(self) -> bool:
        return self.at == len(self.text)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > limits.NESTING:
            self.fail(f"brackets are nested more than {limits.NESTING} deep", "A matrix needs two.")
        yield
        self._depth -= 1

    def word(self, start: int) -> str:
        """The text from `start` to the next separator, in quotes."""
        rest = self.text[start : start + 60]
        return quoted(rest[:1] + _WORD_EDGE.split(rest[1:], maxsplit=1)[0])

    def fail(
        self, fault: str, fix: str, at: int | None = None, *, is_about_commas: bool = False
    ) -> NoReturn:
        at = self.at if at is None else at
        line, column = self.text.count("\n", 0, at) + 1, at - self.text.rfind("\n", 0, at)
        place = f"line {line}, character {column}" if "\n" in self.text else f"character {column}"
        raise NotANumber(
            f"{fault} ({place}). {fix}" if _WORD_EDGE.search(self.text) else f"{fault}. {fix}",
            is_about_commas=is_about_commas,
        )
