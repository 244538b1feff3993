"""A document: what is to be said, with nothing about how it is set."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from softmax_cli.maths.figures import Figure
from softmax_cli.maths.lines import Line
from softmax_cli.maths.variable import Symbol


class Lines(NamedTuple):
    """A formula, and the arithmetic that comes of it. `heading` says what the lines are for."""

    heading: str
    formula: Symbol | None
    lines: Sequence[Line]


class Matrix(NamedTuple):
    name: Symbol
    caption: str
    rows: Sequence[Sequence[Figure]]
    count_from: int = 0

    def columns_named(self, first: int, last: int) -> str:
        first, last = first + self.count_from, last + self.count_from
        return f"columns {first} to {last}" if last > first else f"column {first}"


class Bar(NamedTuple):
    """A share below 0 is drawn from the right."""

    share: float


class Share(NamedTuple):
    """A figure from 0 to 1, with a short bar or a shade beside it."""

    figure: Figure
    look: Literal["bar", "shade"]


Tone: TypeAlias = Literal["plain", "aside", "strong", "heading", "good", "bad"]


class Words(NamedTuple):
    text: str
    tone: Tone = "plain"

    @property
    def stands_out(self) -> bool:
        return self.tone not in ("plain", "aside")


Cell: TypeAlias = str | Words | Figure | Bar | Share


class Table(NamedTuple):
    """The first column names the rows."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def with_column(self, heading: str, cells: Sequence[Cell]) -> "Table":
        rows = [[*row, cell] for row, cell in zip(self.rows, cells, strict=True)]
        return Table([*self.headings, heading], rows)

    def transposed(self) -> "Table":
        first, *others = zip(self.headings, *self.rows, strict=True)
        return Table([str(cell) for cell in first], others)


Block: TypeAlias = Words | Symbol | Lines | Matrix | Table


class Node(NamedTuple):
    # None where the working does not get to it.
    figure: Figure | None
    # What is done to the value on its way in, as in "+ 1.5".
    note: str = ""


class Column(NamedTuple):
    """One stage of a diagram."""

    title: str
    formula: str
    nodes: Sequence[Node]
    # As in "990 others", for those that are left out.
    others: str = ""
    # If it is reached through weights: their name, and a row of them for each node before it.
    # There are no rows where the lines would be a tangle.
    through: str = ""
    weights: Sequence[Sequence[Figure]] = ()
    is_in_the_softmax: bool = False


class ClassBar(NamedTuple):
    """A class's bar, beside the last column."""

    label: str
    share: float
    # As in "predicted" or "target".
    remark: str = ""


class Diagram(NamedTuple):
    caption: str
    description: str
    columns: Sequence[Column]
    outcomes: Sequence[ClassBar]


class HeatMap(NamedTuple):
    caption: str
    description: str
    queries: Sequence[str]
    keys: Sequence[str]
    # For each query and key: its figure, and its shade from 0 to 1.
    cells: Sequence[Sequence[tuple[Figure, float] | None]]


Picture: TypeAlias = Diagram | HeatMap


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    # Whether its title stands over the sections that follow, as a question's does.
    is_major: bool = False
    # Whether it is the problem's or the homework's own title.
    is_title: bool = False
    # Only a format that can draw shows it.
    picture: Picture | None = None


Document: TypeAlias = Sequence[Section]


def aside(text: str) -> Words:
    return Words(text, "aside")


def whose(student: str | None) -> list[Section]:
    """The line that opens a student's own page."""
    return [] if student is None else [Section("", [Words(f"For {student.strip()}")])]


def paragraphs(text: str) -> list[Words]:
    return [Words(line) for line in text.splitlines() if line.strip()]
