"""The numbers inside a table's frame."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import islice

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.reading import table
from softmax_cli.reading.axis_names import counting
from softmax_cli.reading.long_text import LONG, plain_lines, plain_row
from softmax_cli.reading.readings import WITH_DECIMAL_COMMAS, Ambiguity, Reading
from softmax_cli.reading.table import Row
from softmax_cli.reading.tables.frames import Frame, find_frames
from softmax_cli.reading.text.formula import is_number, read_number
from softmax_cli.reading.text.separators import may_have_decimal_commas
from softmax_cli.text import counted, quoted

_TOTAL = re.compile(r"(?i)(grand |sub)?totals?")
# These may be classes too, as in poor, average and good.
SUMMARY = re.compile(r"(?i)sum|mean|average")
# A summary row is rounded, as the rows above it are.
_ROUNDED_BY = 0.01


def read_csv(text: str, *, keeps_digits: bool) -> list[Reading]:
    head = table.head_of(table.lines_of(text))
    delimiter = table.find_delimiter(head)
    readings = []
    top = table.under_comment(list(table.number_rows(head, delimiter)), head)
    for frame in find_frames(top, delimiter, is_saved=True):
        reading = None
        if len(text) >= LONG and not keeps_digits:
            reading = _all_plain(frame, text, delimiter) or _in_floats(
                frame, _rows(text, delimiter)
            )
        readings.append(reading or framed(frame, _rows(text, delimiter)))
    return with_warning(readings, text)


def _rows(text: str, delimiter: str) -> Iterable[Row]:
    return table.number_rows(table.lines_of(text), delimiter)


def framed(frame: Frame, rows: Iterable[Row]) -> Reading:
    body = [row for row in rows if row.line >= frame.first_line]
    names = [row.at(frame.name_column) for row in body] if frame.name_column is not None else []
    return reading_of(frame, np.array([numbers_in(frame, row) for row in body]), names)


def reading_of(frame: Frame, array: Array, row_names: Iterable[str]) -> Reading:
    names = tuple(row_names)
    for n, name in enumerate(names):
        if SUMMARY.fullmatch(name) and _sums_up(floats(array), n):
            raise InputError(f"the row {quoted(name)} is a row of totals, not data. Delete it.")
    accounted_for = {
        *frame.columns,
        frame.name_column,
        *(ambiguity.column for ambiguity in frame.ambiguities),
    }
    of_text = (
        Ambiguity(f"its column {quoted(heading)}", column=n)
        for n, heading in enumerate(frame.header)
        if heading and n not in accounted_for
    )
    return Reading(array, names, frame.column_names, ambiguities=(*frame.ambiguities, *of_text))


def _sums_up(rows: Array, n: int) -> bool:
    """It is the last, or is the sum or the mean of those above it."""
    if n < 2 or n == len(rows) - 1:
        return n == len(rows) - 1
    with np.errstate(all="ignore"):
        summaries = rows[:n].sum(axis=0), rows[:n].mean(axis=0)
        return any(np.allclose(rows[n], each, _ROUNDED_BY, _ROUNDED_BY) for each in summaries)


def with_warning(readings: list[Reading], text: str) -> list[Reading]:
    """Two bare columns may be one vector: with decimal commas, or beside its index."""
    *others, last = readings
    if last.array.shape[1] != 2 or last.columns or last.rows:
        return readings
    index, values = last.array.T
    has_decimals = (floats(values) != np.round(floats(values))).any()
    if others and not has_decimals:
        # Whole numbers are as likely samples as an index, so it is for the shapes to choose.
        return readings
    why = ""
    if may_have_decimal_commas(text, len(last.array)):
        why = WITH_DECIMAL_COMMAS
    elif counting([str(n) for n in index]) and (len(index) > 2 or has_decimals):
        why = "beside its index. If so, leave the index out"
    return [*others, last._replace(may_be_vector=why)]


def _all_plain(frame: Frame, text: str, delimiter: str) -> Reading | None:
    """A table whose every cell below the header is a plain number needs no splitting into cells."""
    if len(frame.columns) < frame.width or (delimiter != "," and "," in text):
        return None
    lines = filter(str.strip, islice(table.lines_of(text), frame.first_line - 1, None))
    array = plain_lines(lines, delimiter)
    return None if array is None or array.shape[1] != frame.width else reading_of(frame, array, ())


def _in_floats(frame: Frame, rows: Iterable[Row]) -> Reading | None:
    """None where the digits typed may matter after all."""
    numbers, names = bytearray(), []
    for row in (row for row in rows if row.line >= frame.first_line):
        values = plain_numbers_in(frame, row)
        if values is None:
            exact = np.array(numbers_in(frame, row))
            values = floats(exact)
            if ((values == 0) & (exact != 0)).any():
                return None
        numbers += values.tobytes()
        if frame.name_column is not None:
            names.append(row.at(frame.name_column))
    array = np.frombuffer(numbers).reshape(-1, len(frame.columns))
    return reading_of(frame, array, names) if array.size > limits.EXACT_PRODUCTS else None


def plain_numbers_in(frame: Frame, row: Row) -> Array | None:
    """The row by a library's parser, unless it has anything out of the ordinary."""
    refuse_misfit(frame, row)
    if len(row.cells) <= max(frame.columns):
        return None
    cells = [row.cells[n] for n in frame.columns]
    text = ",".join(cells)
    if "." not in frame.marks:
        text = "" if "." in text else ";".join(cells).replace(",", ".").replace(";", ",")
    values = plain_row(text)
    return values if values is not None and len(values) == len(cells) else None


def numbers_in(frame: Frame, row: Row) -> list[Decimal]:
    refuse_misfit(frame, row)
    try:
        return [_cell(frame, row, column) for column in frame.columns]
    except InputError as error:
        if len(frame.columns) == 1 or any(map(is_number, row.cells)):
            raise
        hint = "The line holds no numbers: delete it if it is a note or a row of units."
        raise InputError(f"{error}\n{hint}", is_about_commas=error.is_about_commas) from None


def refuse_misfit(frame: Frame, row: Row) -> None:
    if len(row.cells) > frame.width and row.width > frame.width:
        raise InputError(
            f"line {row.line} has {counted(row.width, 'cell')}, but the table has "
            f"{frame.width}. Give every row the same length."
        )
    if frame.name_column is not None and _TOTAL.fullmatch(row.at(frame.name_column)):
        raise InputError(f"line {row.line} is a row of totals, not data. Delete it.")


def _cell(frame: Frame, row: Row, column: int) -> Decimal:
    text = row.at(column)
    try:
        if "." in text and "." not in frame.marks:
            raise InputError(
                f"{quoted(text)} has a point where other cells have a decimal comma. "
                "Use one decimal mark, and no thousands separators.",
                is_about_commas=True,
            )
        return read_number(text, decimal_comma="," in frame.marks)
    except InputError as error:
        name = f"{_column_letters(column)}{row.line}"
        said = f"cell {name} (row {row.line}, column {column + 1}): {error}"
        raise InputError(said, is_about_commas=error.is_about_commas) from None


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
