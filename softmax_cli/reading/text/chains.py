"""An answer's working is one chain of = and ≈. What stands beside that chain is a remark."""

import re
from itertools import pairwise
from typing import NamedTuple

from softmax_cli.reading.text.literal import LITERAL
from softmax_cli.reading.text.scanner import outside_brackets

SIGN = r"~=|(?<![!<>])=|[≈≃≅]|\\approx\b"
UNIT = r"(?i:(?:in )?(nat|bit)s?(?![a-z]))"
# These go on with the arithmetic, as in -1 log p = 0.4.
_FUNCTION = r"(?i:\\?(?:ln|log|exp|sqrt|tanh|softmax|e|times|cdot|frac)(?![a-z]))"
# Matched against the text with the insides of brackets blanked out.
_NAME_WORD = rf"(?!{_FUNCTION}|\\approx)(?:\\?[^\W\d]|∂)(?:[\w'∂]|/[d∂]|\(_*\)|\[_*\]|\{{_*\}})*+"
_NAME_WORDS = rf"{_NAME_WORD}(?:[\s,:]++{_NAME_WORD}){{0,9}}+"
# From a number, through any unit and then only words, to the next sign.
_END = re.compile(
    rf"(?:(?<![\w.])(?:{LITERAL.pattern}) ?%?|[\])}}])(?: *+{UNIT})?+[\s,;.:]++"
    rf"(?=(?P<name>{_NAME_WORDS})\s*+(?:{SIGN}))"
)
_A_VALUE = re.compile(rf"[\d.]|{SIGN}|\A\s*+[\[({{]")
_NAME = re.compile(rf"\s*+({_NAME_WORDS})\s*+(?:{SIGN})")
_LAST_BRACKET = re.compile(r"(?<=\S) ++\(_++\)(?=[ .]*+\Z)")
_NUMBER = rf" *+{LITERAL.pattern} ?%? *+"
_NAMED_NUMBER = re.compile(rf"(?:{SIGN}){_NUMBER}(?:{UNIT})?\Z")
_IN_A_UNIT = re.compile(rf"(?:{SIGN}|or)?{_NUMBER}{UNIT}")


class Statement(NamedTuple):
    """One chain, and the last word before its first sign, if only words stand there."""

    text: str
    name: str


def statements(text: str) -> list[Statement]:
    """In "0.417 where y = 0" there are two, and in "7.4 divided by 11.2 = 0.66" only one."""
    outline = outside_brackets(text)
    # A bracket before the first value, as in "P(cat) is = 0.7", belongs to a name.
    first_value = _A_VALUE.search(outline)
    found = _END.finditer(outline, first_value.start()) if first_value else ()
    ends = [end.start("name") for end in found]
    pieces = (text[start:end].strip(" \n,;") for start, end in pairwise([0, *ends, len(text)]))
    return [Statement(piece, _name_of(piece)) for piece in pieces]


def _name_of(text: str) -> str:
    if not (found := _NAME.match(outside_brackets(text))):
        return ""
    last_word = re.split(r"[\s,:]+", found[1])[-1]
    return text[found.end(1) - len(last_word) : found.end(1)]


class Bracket(NamedTuple):
    """One that ends an answer, and the text before it."""

    before: str
    inside: str

    @property
    def name(self) -> str:
        """That of (sum = 1)."""
        return _name_of(self.inside) if _NAMED_NUMBER.search(self.inside) else ""

    @property
    def unit(self) -> str:
        """That of (2.044 bits)."""
        found = _IN_A_UNIT.fullmatch(self.inside)
        return f"{found[1].lower()}s" if found else ""

    @property
    def is_a_share(self) -> bool:
        """As (0.659) and (66%) are. A whole number may be a second guess at a class."""
        return bool(re.fullmatch(_NUMBER, self.inside)) and not self.inside.isdecimal()


def last_bracket(text: str) -> Bracket | None:
    found = _LAST_BRACKET.search(outside_brackets(text))
    if not found:
        return None
    return Bracket(text[: found.start()], text[found.start() : found.end()].strip()[1:-1].strip())
