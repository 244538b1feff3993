"""A document: what is to be said, with nothing about how it is set."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.document.maths import Expression, is_exactly
from softmax_cli.document.sharpening import sharpened
from softmax_cli.maths.figures import Figure


class Symbol(NamedTuple):
    """A name or a formula, as plain text and as TeX. It never holds a user's words unescaped."""

    plain: str
    tex: str


class Line(NamedTuple):
    """A chain such as 0.8 × 0.1 + 0.2 × 0.6 = 0.08 + 0.12 = 0.2, and the name of its result."""

    name: Symbol
    parts: Sequence[Expression]
    relations: Sequence[str]


def line(name: Symbol, *parts: Expression) -> Line:
    """Join the parts with `=` where that is true, and with `≈` elsewhere."""
    parts = (*(sharpened(part, parts[-1]) for part in parts[:-1]), parts[-1])
    return Line(name, parts, ["=" if is_exactly(a, b) else "≈" for a, b in pairwise(parts)])


class Lines(NamedTuple):
    """A formula, and the arithmetic that comes of it. `heading` says what the lines are for."""

    heading: str
    formula: Symbol | None
    lines: Sequence[Line]


class Matrix(NamedTuple):
    name: Symbol
    caption: str
    rows: Sequence[Sequence[Figure]]


class Bar(NamedTuple):
    """A share below 0 is drawn from the right."""

    share: float


Tone: TypeAlias = Literal["plain", "aside", "strong", "good", "bad"]


class Words(NamedTuple):
    text: str
    tone: Tone = "plain"

    @property
    def stands_out(self) -> bool:
        return self.tone not in ("plain", "aside")


Cell: TypeAlias = str | Words | Figure | Bar


class Table(NamedTuple):
    """The first column names the rows."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


Block: TypeAlias = Words | Symbol | Lines | Matrix | Table


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]


Document: TypeAlias = Sequence[Section]


def aside(text: str) -> Words:
    return Words(text, "aside")
