"""A reading of some input: its rectangular array, and the one rule for input that has several."""

import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import product
from typing import NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np

from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.reading.scanner import FILLERS
from softmax_cli.text import counted

Nested: TypeAlias = "Decimal | list[Nested]"
Names: TypeAlias = tuple[str, ...]

WITH_DECIMAL_COMMAS = "with decimal commas. If so, write 0,8 as 0.8"


class Ambiguity(NamedTuple):
    """A row or a column that a reading leaves out, though it could be read as numbers."""

    what: str
    # pandas' own numbering of a saved table, which stands unless the shapes say otherwise.
    is_pandas: bool = False
    # How to say that it is data after all.
    to_keep: str = "write its first number with a point, as in 1.0"
    # Which column it is, in a table with a header.
    column: int = -1
    # Too few rows show a pattern, so it is data unless the shapes say otherwise.
    is_faint: bool = False

    def note(self, source: str) -> str:
        return f"In {source}, {self.what} is left out: it is not data."


class Reading(NamedTuple):
    """An array of Decimals as typed, or of numbers as stored, with all that came with it."""

    array: Array
    # The names of its rows and of its columns, or of a flat list's entries.
    rows: Names = ()
    columns: Names = ()
    ambiguities: tuple[Ambiguity, ...] = ()
    # The words before an =, as in "log p = …". They are names only if they are the known ones.
    caption: Names = ()
    # Why its two columns may be one vector, which must never become samples.
    may_be_vector: str = ""
    # Or from a .npy file, which was likely saved from it. Such weights are usually C×H.
    is_from_pytorch: bool = False
    # Whether it was typed or pasted, and not saved in a file or a Python value.
    is_typed: bool = False
    # How far a program's printing may have moved each number.
    print_tolerance: float = 0.0
    stored_as: str = ""

    def headed(self, words: Names) -> "Reading":
        """With the words that stood before the numbers, if there is one for each column."""
        is_one_each = self.array.shape[-1:] == (len(words),) or self.array.shape == (len(words), 1)
        if not is_one_each or any(word.lower() in FILLERS for word in words):
            return self
        is_column = self.array.shape[-1] != len(words)
        return self._replace(rows=words) if is_column else self._replace(columns=words)

    def as_rows(self) -> "Reading":
        return self._replace(array=as_rows(self.array))

    def turned(self, wanted: bool = True) -> "Reading":
        if not wanted:
            return self.as_rows()
        return self._replace(array=as_rows(self.array).T, rows=self.columns, columns=self.rows)

    def as_one_row(self) -> "Reading":
        rows = as_rows(self.array)
        if min(rows.shape) > 1:
            raise InputError(
                f"it is a {shape_of(rows)} matrix. Give one list of numbers, as in 0.8, 0.2, 0."
            )
        return self.turned(len(rows) > 1)

    def one_for_each(self, count: int, noun: str) -> "Reading":
        row = self.as_one_row()
        if row.array.size != count:
            raise InputError(
                f"it has {counted(row.array.size, 'number')} for {counted(count, noun)}. "
                f"Give one for each {noun}."
            )
        return row


def float_type(text: str) -> str:
    """The narrow float that a dtype or a printout names, if any."""
    found = re.search("b?float16|float32", text)
    return found[0] if found else ""


class Ambiguous(Protocol):
    @property
    def ambiguities(self) -> tuple[Ambiguity, ...]: ...


R = TypeVar("R", bound=Ambiguous)
T = TypeVar("T")


def resolve(choices: Mapping[str, Sequence[R]], fit: Callable[[dict[str, R]], T]) -> T:
    """Fit each combination of readings. The shapes must leave one, pandas' numbering aside.

    The last reading of each input takes the most as data, so that is the one whose error is told.
    """
    fitting, error = [], InputError()
    for choice in product(*choices.values()):
        readings = dict(zip(choices, choice, strict=True))
        try:
            fitting.append((readings, fit(readings)))
        except InputError as misfit:
            error = misfit
    if not fitting:
        raise error

    def merit(readings: dict[str, R]) -> tuple[int, int]:
        ambiguities = [ambiguity for each in readings.values() for ambiguity in each.ambiguities]
        faint = sum(ambiguity.is_faint for ambiguity in ambiguities)
        return sum(ambiguity.is_pandas for ambiguity in ambiguities), -faint

    best = max(merit(readings) for readings, _ in fitting)
    (first, result), *others = [pair for pair in fitting if merit(pair[0]) == best]
    for other, _ in others:
        for key in choices:
            if disputed := set(first[key].ambiguities) ^ set(other[key].ambiguities):
                question = unresolved(min(disputed))
                raise InputError(f"{key}: {question}" if key else question)
    return result


def resolve_one(readings: Sequence[R], fit: Callable[[R], T]) -> T:
    return resolve({"": readings}, lambda chosen: fit(chosen[""]))


def unresolved(ambiguity: Ambiguity) -> str:
    return (
        f"{ambiguity.what} may not be data, and the shapes do not settle it. "
        f"If it is not, delete it. If it is, {ambiguity.to_keep}."
    )


def rectangular(value: Nested, *, may_be_triangle: bool = False) -> Array:
    if may_be_triangle and isinstance(value, list):
        value = _with_zeros_above_the_diagonal(value)
    _shape(value)
    return np.array(value, dtype=object)


def _with_zeros_above_the_diagonal(value: list[Nested]) -> list[Nested]:
    """Unchanged, unless every row reaches the diagonal."""
    rows = [row if isinstance(row, list) else [row] for row in value]
    if any(len(row) < number for number, row in enumerate(rows, 1)):
        return value
    return [[*row, *[Decimal(0)] * (len(rows) - len(row))] for row in rows]


def _shape(value: Nested) -> tuple[int, ...]:
    if not isinstance(value, list):
        return ()
    if not value:
        raise InputError("a list is empty. Give at least one number, as in [0.8, 0.2, 0].")
    first = _shape(value[0])
    for position, entry in enumerate(value[1:], 2):
        shape = _shape(entry)
        if len(shape) != len(first):
            raise InputError(
                f"entries 1 and {position} are not alike: one is in more brackets than the other. "
                "Give either numbers, or rows of numbers."
            )
        if shape != first:
            raise InputError(
                f"row {position} has {counted(int(np.prod(shape)), 'number')}, but row 1 has "
                f"{np.prod(first)}. Give every row the same length."
            )
    return (len(value), *first)


def as_rows(array: Array) -> Array:
    """Two axes, less any spare brackets. A flat list is one row."""
    while array.ndim > 2 and array.shape[0] == 1:
        array = array[0]
    if array.ndim > 2:
        raise InputError(
            f"it has {array.ndim} axes ({shape_of(array)}). Give a list of numbers, or rows."
        )
    return np.atleast_2d(array)


def shape_of(array: Array) -> str:
    return "×".join(map(str, array.shape))


def place_in_words(index: tuple[int, ...]) -> str:
    """Where an entry stands, counted from 1 as a person reads it."""
    if len(index) < 2:
        return f"entry {index[0] + 1}" if index else "the value"
    return f"row {index[-2] + 1}, entry {index[-1] + 1}"
