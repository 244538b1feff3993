"""The one reader of numbers: pasted text, JSON, a file or a Python value, to its readings."""

import numbers
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import Advice, InputError, about, setting
from softmax_cli.maths.arithmetic import Array, Typed, decimals, floats, is_decimal
from softmax_cli.reading import files
from softmax_cli.reading.axis_names import KnownNames
from softmax_cli.reading.json_text import TOO_DEEP, parse_json
from softmax_cli.reading.readings import (
    WITH_DECIMAL_COMMAS,
    Nested,
    Reading,
    float_type,
    place_in_words,
    rectangular,
    resolve_one,
)
from softmax_cli.reading.scanner import LITERAL, read_literal
from softmax_cli.text import quoted

# What probabilities that were worked in each type of float may miss 1 by.
_SLACK = {"float16": 1e-3, "bfloat16": 1e-2}
_USUAL_SLACK = 1e-5
# 0.1 stands for 0.10, so seven of them are not a distribution.
_FEWEST_DECIMALS = 2


class ExpectedShape(NamedTuple):
    # Whether rows are expected, which resolves what an ambiguous line break means.
    matrix: bool = False
    # Whether the digits typed matter however many numbers there are, as in an answer.
    keeps_digits: bool = False
    # Whether a square matrix may leave out what is above its diagonal.
    triangle: bool = False


ANY = ExpectedShape()


def read_array(value: Any, wanted: ExpectedShape = ANY) -> list[Reading]:
    """Every way to read `value`. Only a table with an ambiguous header or index has several."""
    if isinstance(value, Path):
        with about(str(value)):
            return _read_file(str(value), wanted)
    if isinstance(value, str) and not LITERAL.fullmatch(value):
        return [reading._replace(is_typed=True) for reading in _read_text(value, wanted)]
    if pairs := _records(value):
        return [_from_pairs(pairs, wanted)]
    if isinstance(value, Mapping):
        return [_from_pairs(value.items(), wanted)]
    stored_as = float_type(str(getattr(value, "dtype", "")))
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OU":
        if np.any(getattr(value, "mask", False)):
            raise InputError("it has masked entries. Fill them in, with -inf to mask a class.")
        return [Reading(real_numbers(np.asarray(value)), stored_as=stored_as)]
    # pandas' axes name the rows and the columns.
    axes = [tuple(map(str, axis)) for axis in getattr(value, "axes", ())]
    rows = axes[-2] if len(axes) > 1 else ()
    columns = axes[-1] if axes else ()
    is_tensor = type(value).__module__.startswith("torch")
    array = rectangular(_nested(value, ()), may_be_triangle=wanted.triangle)
    reading = Reading(array, rows, columns, is_from_pytorch=is_tensor, stored_as=stored_as)
    if not rows:
        return [reading]
    from softmax_cli.reading.frames import ambiguous_columns, to_leave_out

    # A DataFrame's ids and targets are columns like any other.
    cells = {n: (name, [*map(str, array[:, n])]) for n, name in enumerate(columns)}
    readings = []
    for left_out in to_leave_out(ambiguous_columns(cells), len(columns)):
        kept = [n for n in cells if n not in left_out]
        names, ambiguities = tuple(columns[n] for n in kept), tuple(left_out.values())
        readings.append(
            reading._replace(array=array[:, kept], columns=names, ambiguities=ambiguities)
        )
    return readings


def read_plain(value: Any) -> Array:
    """For a place that has no shapes to resolve an ambiguity with, and no axes to name."""
    return resolve_one(read_array(value), lambda reading: reading.array)


def read_row(value: Any, wanted: ExpectedShape = ANY) -> Reading:
    return resolve_one(read_array(value, wanted), Reading.as_one_row)


def printed_decimals(array: Array) -> Array:
    """A stored number claims the digits that it prints with."""
    if is_decimal(array):
        return array
    if np.isnan(array).any():
        raise InputError(f"{place_in_words(tuple(np.argwhere(np.isnan(array))[0]))} is NaN.")
    return np.array([Decimal(text) for text in array.astype(str).flat]).reshape(array.shape)


def real_numbers(array: Array) -> Array:
    if array.dtype.kind not in "fiu":
        raise InputError(f"it holds {array.dtype} values. Give real numbers.")
    if not array.size:
        raise InputError("it is empty. Give at least one number.")
    return array


def _read_file(path: str, wanted: ExpectedShape) -> list[Reading]:
    suffix = files.suffix_of(path)
    if suffix == ".npy":
        return [read_array(files.read_npy(path))[0]._replace(is_from_pytorch=True)]
    # A letter that cannot be decoded is harmless in a header, and is refused in a number.
    text = files.read_text(path, errors="replace")
    if suffix in (".csv", ".tsv"):
        from softmax_cli.reading.frames import read_csv

        return read_csv(text, keeps_digits=wanted.keeps_digits)
    if suffix == ".json":
        parsed = parse_json(text, long_lists=lambda key: not (key or wanted.keeps_digits))
        return read_array(parsed, wanted)
    return _read_text(text, wanted, is_saved=True)


def _read_text(text: str, wanted: ExpectedShape, *, is_saved: bool = False) -> list[Reading]:
    from softmax_cli.reading.named_values import named_values, records_in
    from softmax_cli.reading.printouts import pasted_readings
    from softmax_cli.reading.scanner import without_comments

    files.refuse_oversized(len(text))
    bare = without_comments(text.replace("\r\n", "\n").replace("\r", "\n"))
    if pairs := _records(records_in(bare)) or named_values(bare):
        return [_from_pairs(pairs, wanted)]
    return pasted_readings(bare, *wanted, commented=text, is_saved=is_saved)


def _records(value: Any) -> list[tuple[Any, Any]]:
    """A Transformers pipeline's output: [{"label": "cat", "score": 0.7}, …]."""
    if not isinstance(value, list) or not value:
        return []
    if all(isinstance(each, Mapping) and each.keys() == {"label", "score"} for each in value):
        return [(each["label"], each["score"]) for each in value]
    return _records(value[0]) if len(value) == 1 else []


def _from_pairs(pairs: Iterable[tuple[Any, Any]], wanted: ExpectedShape) -> Reading:
    """Named numbers, or named rows of them."""
    names, rows, known, pairs = [], [], KnownNames({}), list(pairs)
    for name, value in pairs:
        names.append(str(name))
        with about(str(name)):
            if isinstance(value, Mapping) and any(isinstance(v, Mapping) for v in value.values()):
                raise InputError("it has names within names. Give numbers, or rows of numbers.")
            rows.append(decimals(known.line_up(read_row(value, wanted), "", "column"))[0].tolist())
    if not rows:
        raise InputError("it is empty. Give at least one number.")
    name, times = Counter(names).most_common(1)[0]
    if 1 < times < len(names):
        raise InputError(
            f"{quoted(name)} is named twice. Give the numbers alone, in order, or as a table."
        )
    array = rectangular(rows, may_be_triangle=wanted.triangle)
    if array.shape[1] == 1:
        return Reading(array[:, 0], columns=tuple(names))
    has_commas = all(isinstance(v, str) and re.fullmatch(r"[-+−]?\d+,\d+", v) for _, v in pairs)
    columns = known.by_noun.get("column", ())
    may_be_vector = WITH_DECIMAL_COMMAS if has_commas else ""
    return Reading(array, tuple(names), columns, may_be_vector=may_be_vector)


def _nested(value: Any, index: tuple[int, ...]) -> Nested:
    if isinstance(value, np.floating):
        value = str(value)
    if hasattr(value, "to_numpy"):
        value = value.to_numpy(object)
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
            f"{place_in_words(index)} is {words.get(repr(value), kind)}. Put a number there."
        )
    text = str(Decimal(value) if isinstance(value, int) else value)
    with about(place_in_words(index)) if index else nullcontext():
        if LITERAL.fullmatch(text):
            return read_literal(text)
        # Most problems have only literals, and start sooner without the grammar.
        from softmax_cli.reading.number import read_number

        return read_number(text)


def refuse_unusable(array: Array, *, masks: str = "") -> None:
    """Refuse NaN, infinities and numbers that a double would turn into 0.

    `masks` names what a -inf masks here, if it may: a class or a key.
    """
    array = array[0] if array.ndim == 2 and len(array) == 1 else array
    exact = is_decimal(array)
    with np.errstate(all="ignore"):
        values = floats(array) if exact or array.dtype.itemsize > 8 else array
    if not exact and np.isfinite(values.min()) and np.isfinite(values.max()):
        return
    masked = (values == -np.inf) & bool(masks)
    mask_hint = "Only -inf is allowed, as a mask: in b2, logits, scores or mask."
    for faulty, fault in (
        (np.isnan(values), "is NaN, which has no softmax. Find where it came from."),
        (np.isinf(values) & ~masked, f"is infinite. {mask_hint}"),
        (
            (values == 0) & (array != 0),
            "is too close to 0 for a double (the limit is 5e-324). Write 0.",
        ),
    ):
        if faulty.any():
            raise InputError(f"{place_in_words(tuple(np.argwhere(faulty)[0]))} {fault}")
    if masked.all(axis=-1).any():
        raise InputError(f"every {masks} is masked with -inf. Leave at least one unmasked.")


def refuse_improper(probabilities: Array, stored_as: str, count_from: int) -> None:
    """Each row must add up to 1, within the digits typed."""
    for number, row in enumerate(probabilities, count_from):
        values, which = floats(row), f" in sample {number}" if len(probabilities) > 1 else ""
        if values.min() < 0 or values.max() > 1:
            fix = "If they are scores from before the softmax, give them as {}."
            raise InputError(
                f"a value{which} is not between 0 and 1.", Advice(fix, setting("logits"))
            )
        if adds_up_to_one(row, stored_as):
            continue
        gap = f"{abs(1 - values.sum()):.6g}"
        fix = f"That is {gap} too much. Check each, and give 2 decimals or more."
        if values.sum() < 1:
            fix = f"{gap} is missing. If these are only the likeliest, add it as one more class."
        raise InputError(f"they add up to {values.sum():.10g}{which}, not 1. {fix}")


def adds_up_to_one(probabilities: Array, stored_as: str = "") -> bool:
    values = floats(probabilities)
    gap = abs(values.sum() - 1) - _SLACK.get(stored_as, _USUAL_SLACK)
    return bool(gap <= 0 or (values.any() and gap <= _rounding_in(printed_decimals(probabilities))))


def _rounding_in(typed: Array) -> float:
    """Half a unit in the last place of each. A fraction, 0 and 1 are exact."""
    rounded = [n for n in typed if n not in (0, 1) and n.is_finite() and not isinstance(n, Typed)]
    return float(sum(0.5 * 10.0 ** min(n.as_tuple().exponent, -_FEWEST_DECIMALS) for n in rounded))
