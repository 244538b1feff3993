"""A named array, its axes, and how people lay it out."""

import re
from itertools import pairwise
from math import prod
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from softmax_cli.maths.arithmetic import Array

T = TypeVar("T")
# An index along each axis.
Index: TypeAlias = tuple[int, ...]
AxisNoun: TypeAlias = Literal[
    "sample", "input", "unit", "class", "token", "query", "key", "dimension"
]


class Symbol(NamedTuple):
    """A name or a formula, as plain text and as TeX. It never holds a user's words unescaped."""

    plain: str
    tex: str
    # The places in the TeX, none of them inside a group, where a line may break.
    breaks: tuple[int, ...] = ()

    @property
    def pieces(self) -> list[str]:
        """Of the TeX, each whole in itself."""
        edges = pairwise([0, *self.breaks, len(self.tex)])
        return [self.tex[start:end].strip() for start, end in edges]

    def text(self, *, is_tex: bool) -> str:
        return self.tex if is_tex else self.plain

    def indexed(self, *indexes: int | str) -> "Symbol":
        """h[i] or W2[i,j]. TeX sets a lone index below, unless the name has one there."""
        if not indexes:
            return self
        inside = ",".join(map(str, indexes))
        is_below = len(indexes) == 1 and "_" not in self.tex
        # Other signs could be markup, and no escaping suits every renderer.
        tex = re.sub(r"[^A-Za-z0-9,+-]", "?", inside)
        tex = re.sub("[A-Za-z][A-Za-z0-9]+", r"\\mathrm{\g<0>}", tex)
        index = f"_{{{tex}}}" if is_below else f"[{tex}]"
        return Symbol(f"{self.plain}[{inside}]", self.tex + index)


DOT, TRANSPOSE = Symbol(" · ", r" \cdot "), Symbol("ᵀ", r"^\top")
BREAK = Symbol("", "", (0,))


def joined(*parts: Symbol | str) -> Symbol:
    """A string is the same in plain text and in TeX."""
    symbols = [Symbol(part, part) if isinstance(part, str) else part for part in parts]
    plain, tex, breaks = "", "", list[int]()
    for each in symbols:
        breaks += [len(tex) + index for index in each.breaks]
        plain, tex = plain + each.plain, tex + each.tex
    return Symbol(plain, tex, tuple(breaks))


AND = joined(Symbol(" and ", r" \text{ and } "), BREAK)
EQUALS = joined(BREAK, " = ")


def applied(function: str, argument: Symbol) -> Symbol:
    return joined(Symbol(function, rf"\mathrm{{{function}}}"), "(", argument, ")")


def symbol_for(plain: str) -> Symbol:
    """W2 has its layer below, and z1 above, since its index will need the place below."""
    if found := re.fullmatch("([Wb])([0-9QKV])", plain):
        return Symbol(plain, f"{found[1]}_{found[2]}")
    if found := re.fullmatch("([a-z])([0-9])", plain):
        return Symbol(plain, f"{found[1]}^{{({found[2]})}}")
    # No escaped _ suits every renderer, so what follows one is set below.
    name, _, below = plain.partition("_")
    tex = name if len(name) == 1 else rf"\text{{{name}}}"
    return Symbol(plain, tex + (rf"_{{\text{{{below.replace('_', ' ')}}}}}" if below else ""))


class Axis(NamedTuple):
    noun: AxisNoun
    size: int
    names: tuple[str, ...] | None = None
    # Whether each of its entries is evaluated on its own, as a sample or a query is.
    is_rows: bool = False
    # What an answer writes in place of each index, where a name could be taken for an index.
    numbering: tuple[str, ...] | None = None
    # The number that a person types and reads for its first entry.
    count_from: int = 0

    @property
    def is_singleton_batch(self) -> bool:
        """Nobody writes an axis for a single sample."""
        return self.is_rows and self.size == 1

    @property
    def may_count_from_one(self) -> bool:
        """Whether a course that counts from 1 would have other numbers for its entries."""
        return not (self.names or self.count_from)

    @property
    def fits_in_maths(self) -> bool:
        """Other names stay out of the maths, where no escaping suits every renderer."""
        return all(re.fullmatch("[A-Za-z0-9]{1,10}", name) for name in self.names or ())

    def name_of(self, index: int) -> str:
        """A token such as " the" is put in quotes, so that its space shows."""
        name = self.names[index] if self.names else str(index + self.count_from)
        return name if name and name == name.strip() else f'"{name}"'

    def unique_name_of(self, index: int) -> str:
        """A token that repeats goes by its index."""
        is_repeated = self.names and self.names.count(self.names[index]) > 1
        return str(index + self.count_from) if is_repeated else self.name_of(index)

    def number_of(self, index: int) -> str:
        return self.numbering[index] if self.numbering else str(index + self.count_from)

    def subscript_of(self, index: int) -> str:
        """What stands for an entry in a formula."""
        return self.unique_name_of(index) if self.fits_in_maths else self.number_of(index)

    def in_words(self, index: int) -> str:
        """Within a sentence: "dog", or "class 2"."""
        name = self.unique_name_of(index)
        return f"{self.noun} {name}" if name.isdigit() else name


class Variable:
    # The JSON key, the answer's name and the column's.
    name: str
    axes: tuple[Axis, ...]
    # Whether people lay its last two axes out the other way round.
    is_transposed: bool

    @property
    def symbol(self) -> Symbol:
        raise NotImplementedError

    @property
    def is_always_one(self) -> bool:
        raise NotImplementedError

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def has_rows(self) -> bool:
        """Whether it has a row for each of several samples or queries."""
        return any(axis.is_rows and axis.size > 1 for axis in self.axes)

    @property
    def is_matrix(self) -> bool:
        """As weights are, even within one sample."""
        return sum(not axis.is_rows for axis in self.axes) > 1

    def in_view(self, items: tuple[T, ...]) -> tuple[T, ...]:
        """An item for each axis that people see: in their order, with no singleton batch axis."""
        order = list(range(len(self.axes)))
        if self.is_transposed:
            order[-2:] = order[-1], order[-2]
        return tuple(items[n] for n in order if not self.axes[n].is_singleton_batch)

    def laid_out(self, values: Array) -> Array:
        """The values as people see them: a number, a vector or a matrix."""
        values = values.swapaxes(-1, -2) if self.is_transposed else values
        return values.reshape(self.in_view(self.shape))

    def taken_in(self, values: Array) -> Array:
        """The reverse of `laid_out`."""
        if not self.is_transposed:
            return values.reshape(self.shape)
        *front, rows, columns = self.shape
        return values.reshape(*front, columns, rows).swapaxes(-1, -2)
