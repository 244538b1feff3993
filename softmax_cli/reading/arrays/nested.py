"""Nested lists to a rectangular array, and an array to the shape that is wanted."""

from decimal import Decimal
from typing import TypeAlias

import numpy as np

from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array
from softmax_cli.text import counted

Nested: TypeAlias = "Decimal | list[Nested]"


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


def place_of(index: tuple[int, ...]) -> str:
    """Where an entry stands, counted from 1 as a person reads it."""
    if len(index) < 2:
        return f"entry {index[0] + 1}" if index else "the value"
    return f"row {index[-2] + 1}, entry {index[-1] + 1}"
