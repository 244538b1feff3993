"""Pasted text in any of its forms: a list or rows, a program's printout, or a printed table."""

import contextlib
import re

from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, is_decimal
from softmax_cli.reading.long_text import LONG, long_block
from softmax_cli.reading.readings import (
    WITH_DECIMAL_COMMAS,
    Reading,
    as_rows,
    float_type,
    rectangular,
)
from softmax_cli.reading.tables.printed import bare_rows, printed_table
from softmax_cli.reading.text import printouts
from softmax_cli.reading.text.pasted import read_pasted
from softmax_cli.reading.text.scanner import plain
from softmax_cli.reading.text.separators import may_have_decimal_commas

# PyTorch prints 4 decimals and numpy 8. Fewer were typed, or are exact.
_PRINTED_DECIMALS = 4
_PRINTOUT = re.compile(r"(?<![\w.])(?:tensor|array)\(|tf\.Tensor")
_STAND_IN = "[[1.5, 2]]"


def pasted_readings(
    text: str, matrix: bool, keeps_digits: bool, triangle: bool, *, commented: str, is_saved: bool
) -> list[Reading]:
    """`text` has no comments. `commented` has them, since one may be savetxt's header."""
    text = plain(text)
    array, name, has_colon = None if keeps_digits else _long(text), "", False
    if array is None:
        text = printouts.without_decoration(text)
        try:
            value, name, has_colon = read_pasted(text, matrix=matrix, is_working=keeps_digits)
            array = rectangular(value, may_be_triangle=triangle)
        except InputError:
            if "\n" in text.strip() and (readings := printed_table(text)):
                return readings
            raise
    around = text if len(text) < LONG else text[:200] + text[-200:]
    is_bare = not re.search(r"[\[({]", around)
    if is_bare and array.ndim and (array.ndim == 2 or commented.startswith("# ")):
        return bare_rows(text, Reading(as_rows(array)), commented, is_saved=is_saved)
    reading = Reading(
        array,
        is_from_pytorch=bool(re.search(r"\btensor\(|\btorch\.", around)),
        print_tolerance=_printed_to(array) if _PRINTOUT.search(around) else 0.0,
        stored_as=float_type(around),
    )
    words = tuple(name.split())
    reading = reading.headed(words) if has_colon else reading._replace(caption=words)
    if array.shape[1:] == (2,) and may_have_decimal_commas(text, len(array)):
        return [reading._replace(may_be_vector=WITH_DECIMAL_COMMAS)]
    return [reading]


def _long(text: str) -> Array | None:
    """A long block, in any wrapping that the grammar takes and that leaves numbers as they are."""
    if len(text) < LONG:
        return None
    start, end = text.find("["), text.rfind("]") + 1
    if start < 0:
        return long_block(text)
    with contextlib.suppress(InputError):
        if read_pasted(text[:start] + _STAND_IN + text[end:], matrix=True).value == [[1.5, 2]]:
            return long_block(text[start:end])
    return None


def _printed_to(array: Array) -> float:
    """Half a unit in the coarsest place that a program rounded to."""
    exponents = [n.as_tuple().exponent for n in array.flat] if is_decimal(array) else []
    rounded = [n for n in exponents if isinstance(n, int) and n <= -_PRINTED_DECIMALS]
    return 0.5 * 10.0 ** max(rounded) if rounded else 0.0
