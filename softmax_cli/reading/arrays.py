"""The one reader of numbers: pasted text, JSON, a file or a Python value, to an array."""

import numbers
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.nested import Nested, place_of, rectangular
from softmax_cli.reading.text.json_text import TOO_DEEP, parse_json
from softmax_cli.reading.text.number import LITERAL, read_number


class Reading(NamedTuple):
    """An array of Decimals as typed, or of numbers as stored."""

    array: Array
    # Whether the source is one that usually holds weights as C×H.
    often_by_class: bool = False
    # What was left out of a table that could also be read as numbers.
    doubt: str = ""
    names: tuple[tuple[str, ...], ...] = ()


def read_array(value: Any, *, matrix: bool = False) -> list[Reading]:
    """Every way to read `value`. Only a table with a doubtful header has more than one."""
    if isinstance(value, Path):
        with about(str(value)):
            return _read_file(str(value), matrix)
    if isinstance(value, str) and not LITERAL.fullmatch(value):
        from softmax_cli.reading.text.pasted import is_pytorch, read_pasted

        files.refuse_oversized(len(value))
        return [Reading(rectangular(read_pasted(value, matrix=matrix)), is_pytorch(value))]
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OU":
        if np.any(getattr(value, "mask", False)):
            raise InputError("it has masked entries. Fill them in, with -inf to mask a class.")
        return [Reading(real_numbers(np.asarray(value)))]
    is_tensor = type(value).__module__.startswith("torch")
    # pandas' axes name the rows and the columns.
    names = tuple(tuple(map(str, axis)) for axis in getattr(value, "axes", ()))
    return [Reading(rectangular(_nested(value, ())), is_tensor, names=names)]


def read_plain(value: Any, *, matrix: bool = False) -> Array:
    """For a place that has no shapes to settle a doubt with."""
    first, *others = read_array(value, matrix=matrix)
    if others:
        raise unsettled(first.doubt)
    return first.array


def unsettled(doubt: str) -> InputError:
    return InputError(
        f"{doubt}, and the shapes do not settle it. If so, delete it (in pandas, save with "
        "header=False, index=False). If it is data, write its first number with a point, as in 0.0."
    )


def real_numbers(array: Array) -> Array:
    if array.dtype.kind not in "fiu":
        raise InputError(f"it holds {array.dtype} values. Give real numbers.")
    if not array.size:
        raise InputError("it is empty. Give at least one number.")
    return array


def _read_file(path: str, matrix: bool) -> list[Reading]:
    suffix = files.suffix_of(path)
    if suffix == ".npy":
        return [Reading(real_numbers(files.read_npy(path)), often_by_class=True)]
    # A letter that cannot be decoded is harmless in a header, and is refused in a number.
    text = files.read_text(path, errors="replace")
    if suffix in (".csv", ".tsv"):
        from softmax_cli.reading.tables.frames import read_table

        return [
            Reading(np.array(rows), doubt=frame.doubt, names=frame.names)
            for rows, frame in read_table(text)
        ]
    return read_array(parse_json(text) if suffix == ".json" else text, matrix=matrix)


def _nested(value: Any, index: tuple[int, ...]) -> Nested:
    if isinstance(value, np.floating):
        value = str(value)
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        if len(index) == limits.NESTING:
            raise InputError(TOO_DEEP)
        return [_nested(entry, (*index, position)) for position, entry in enumerate(value)]
    if isinstance(value, bool) or not isinstance(value, str | Decimal | numbers.Real):
        words = {"None": "null", "True": "true", "False": "false"}
        kind = "an object" if isinstance(value, dict) else f"of type {type(value).__name__}"
        raise InputError(
            f"{place_of(index)} is {words.get(repr(value), kind)}. Put a number there."
        )
    try:
        return read_number(str(Decimal(value) if isinstance(value, int) else value))
    except InputError as error:
        raise (InputError(f"{place_of(index)}: {error}") if index else error) from None
