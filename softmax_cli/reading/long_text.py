"""Plain blocks of numbers, read by a library's parser where the digits typed no longer matter.

Each function gives None for anything out of the ordinary, and the exact reader then takes it or
says what is wrong. So there is one set of errors, however long the text.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from softmax_cli import limits
from softmax_cli.maths.arithmetic import Array

# Text that is shorter than this cannot hold too many numbers to work exactly.
LONG = 2 * limits.EXACT_PRODUCTS
# Short lines go to the parser together, about this much text at a time.
_BATCH = 1 << 16
_JSON_NUMBERS = re.compile(r'(?:[-+0-9eE.,\[\] \t\r\n]++|"?Infinity"?|"(?=-Inf))++')
_MASK = re.compile(r'"-Infinity"|-[Ii]nf(?:inity)?')
_INNERMOST = re.compile(r"\[([^][]*+)\]")
_ALL_ZEROS = bytes.maketrans(b"123456789.E", b"0000000000e")
_MAY_UNDERFLOW = b"e-000"
_MAY_BE_TOO_LONG = b"0" * (limits.NUMBER_LENGTH // 2)


@cache
def _decoder() -> Any:
    import msgspec

    # Not being strict lets in "-Infinity", in quotes.
    return msgspec.json.Decoder(list[float], strict=False)


def plain_row(numbers: str) -> Array | None:
    """Numbers as JSON writes them, with commas between."""
    if "nf" in numbers:
        numbers = _MASK.sub('"-inf"', numbers)
    data = f"[{numbers}]".encode(errors="replace")
    try:
        row = np.array(_decoder().decode(data))
    except (ValueError, RecursionError):
        return None
    outline = data.translate(_ALL_ZEROS)
    is_unusual = _MAY_BE_TOO_LONG in outline or (_MAY_UNDERFLOW in outline and not row.all())
    return None if is_unusual or b'"' in data.replace(b'"-inf"', b"") or not len(row) else row


def long_json_list(text: str, start: int) -> tuple[Array, int] | None:
    """The list of numbers, or of rows, that opens at `start`, and where it ends."""
    found = _JSON_NUMBERS.match(text, start)
    end = text.rfind("]", start, found.end()) + 1 if found else 0
    if end - start < LONG:
        return None
    array = _nested_rows(text, start, end, ",")
    return None if array is None else (array, end)


def long_block(text: str) -> Array | None:
    """Rows in brackets as Python prints them, with semicolons as in MATLAB, or one a line."""
    if len(text) < LONG or (", " in text and re.search(",[0-9]", text)):
        return None
    between = "," if "," in text else " "
    if re.match(r"\[\s*\[", text) or (text[0] == "[" and between == "," and ";" not in text):
        is_one_row = not re.search(r"[0-9] *\n *[-0-9]", text) or text[1] == "["
        return _nested_rows(text, 0, len(text), between) if is_one_row else None
    if ";" in text:
        inner = text[1:-1] if text[0] + text[-1] == "[]" else text
        text = inner.replace(";\n", ";").replace(";", "\n")
    if between == "," and ("\t" in text or ",\n" in text):
        return None
    array = plain_lines(filter(str.strip, text.split("\n")), between)
    return array[0] if array is not None and len(array) == 1 else array


def _nested_rows(text: str, start: int, end: int, between: str) -> Array | None:
    gaps: list[str] = []

    def rows() -> Iterator[str]:
        at = start
        for row in _INNERMOST.finditer(text, start, end):
            gaps.append("".join(text[at : row.start()].split()))
            at = row.end()
            yield row[1]
        gaps.append("".join(text[at:end].split()))

    array = plain_lines(rows(), between)
    if array is None or len(gaps[0]) > limits.NESTING - 2:
        return None
    depth = len(gaps[0])
    if gaps != ["[" * depth, *[between.strip()] * (len(array) - 1), "]" * depth]:
        return None
    return array if depth else array[0] if len(array) == 1 else None


def plain_lines(lines: Iterator[str], between: str) -> Array | None:
    """None too if there are so few numbers that they are to be worked exactly."""
    numbers, widths = bytearray(), set()
    for batch in _batches(lines):
        if between != ",":
            tabbed = "\t" in batch[0]
            batch = [
                line.replace("\t", ",") if tabbed else ",".join(line.split()) for line in batch
            ]
        widths |= {line.count(",") + 1 for line in batch}
        values = plain_row(",".join(batch))
        if values is None or len(widths) > 1:
            return None
        numbers += values.tobytes()
    array = np.frombuffer(numbers)
    return array.reshape(-1, *widths) if len(array) > limits.EXACT_PRODUCTS else None


def _batches(lines: Iterator[str]) -> Iterator[list[str]]:
    for first in lines:
        yield [first, *islice(lines, _BATCH // (len(first) + 1))]
