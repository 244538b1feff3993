"""The small pieces of any pasted text: a cursor, numbers in digits, comments and filler words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import MAX_EMAX, Decimal
from itertools import pairwise
from typing import NoReturn

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.text import quoted

# One character for one, so that places in the text stay put.
_PLAIN = str.maketrans("−–‐‑﹣－’′\u2002\u2003\r", "------''  \n")
_QUOTED_OR_BRACKET = re.compile(r"""(?<![\w\])])(['"])[^\n]{0,200}?\1|[][(){}]""")
_WORD_EDGE = re.compile(r"[\s,;&\[\]]")
LITERAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
# 2e+1 is 20 to a program, which writes 2e+01, and 2e + 1 to a student.
MAY_BE_A_SUM_WITH_E = re.compile(r"(?<![\w.])[0-9]++e\+[0-9](?![0-9])")
# A 32-bit Python allows less.
_LARGEST_EXPONENT = min(10**limits.EXPONENT_DIGITS - 1, MAX_EMAX - limits.NUMBER_LENGTH)
# A spreadsheet's #N/A is a value that is missing, and a # before a tab heads a column.
_WHOLE_LINE = re.compile(r"(?m)^[ \t]*+#(?!N/A|[A-Z/0]++[!?]|\t)[^\n]*")
# Text in quotes is passed over. C#, #1 and a Markdown table's | # | are names.
_AT_THE_END = re.compile(
    r"""(?<![\w\])])(['"])[^\n]{0,200}?\1|(?P<comment>(?<![^\W\d])#(?= (?! *+\|)|\n|\Z)[^\n]*)"""
)
_GRAMMAR = """an the this that these those it its it's my our their we is are was were be will
    would so then thus hence therefore which of for as to with in on at by get gets got give gives
    giving have has find found come comes out equal equals"""
_HEDGES = "about approx approximately around roughly rounded respectively exactly"
_SUBJECTS = """answer answers result results value values final total vector matrix network model
    layer hidden activation activations input inputs output outputs weight weights bias biases
    logit logits score scores softmax probability probabilities prob probs distribution exponentials
    sum loss losses cross-entropy cross entropy mean average gradient gradients new updated
    class classes label index predict predicts predicted prediction most likely likeliest
    attention perplexity kl divergence hinge ratio"""
FILLERS = frozenset(f"{_GRAMMAR} {_HEDGES} {_SUBJECTS}".split())
# These are as often the names of numbers, so they are fillers only within a sentence.
SHORT_FILLERS = frozenset({"a", "i"})


class NotANumber(InputError):
    """Text that the grammar does not take, as against numbers that do not fit."""


def two_readings_of_e(literal: str) -> InputError:
    factor, _, rest = literal.partition("e")
    return InputError(
        f"{literal} can be read two ways. Write {factor}*e {rest[0]} {rest[1:]} for the constant, "
        f"or {factor}*10^{rest.removeprefix('+')}."
    )


def plain(text: str) -> str:
    """With one kind of line break, dash and apostrophe."""
    if text.isascii() and "\r" not in text:
        return text
    return text.replace("\r\n", "\n").translate(_PLAIN)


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


def read_literal(literal: str) -> Decimal:
    if len(literal) > limits.NUMBER_LENGTH:
        raise InputError(
            f"{quoted(literal, 20)} is longer than the limit of {limits.NUMBER_LENGTH} characters "
            "for a number. Round it, or put back the separators."
        )
    if abs(int(literal.lower().partition("e")[2] or 0)) > _LARGEST_EXPONENT:
        raise InputError(
            f"the exponent of {quoted(literal)} is past the limit of {_LARGEST_EXPONENT:,}."
        )
    value = Decimal(literal)
    if value.adjusted() >= 308 and float(value) in (float("inf"), float("-inf")):
        raise InputError(
            f"{quoted(literal)} is too large for a double (the limit is 1.8e308). "
            "Check its exponent."
        )
    return value


def without_comment_lines(text: str) -> str:
    return _WHOLE_LINE.sub(lambda found: " " * len(found[0]), text) if "#" in text else text


def without_comments(text: str) -> str:
    def blanked(found: re.Match[str]) -> str:
        return " " * len(found[0]) if found["comment"] else found[0]

    text = without_comment_lines(text)
    return _AT_THE_END.sub(blanked, text) if "#" in text else text
