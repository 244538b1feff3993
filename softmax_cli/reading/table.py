"""Numbers in a CSV or TSV file, among its titles, headers and row names."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.reading.number import read_number
from softmax_cli.text import counted, quoted

DELIMITERS = "\t;,"
# The delimiter and the header are found in this many rows from the top.
HEAD = 100

# Text that stands for a number, however badly, and so is never a name.
_FAILED_NUMBER = re.compile(
    r"(?i)n/?a|nan|null|none|true|false|#\S+[!?]|#n/a|[-–—?.]+|\W*[\d.,]+\W*|.*\d[.,]\d.*|[ol][.,]\d+"
)
_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?|sum|mean|average")
_INDEX_HEADER = re.compile(r"(?i)|index|unnamed: 0")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Frame(NamedTuple):
    """Where the numbers stand."""

    first_line: int
    columns: range
    width: int
    header: list[str]
    decimal_comma: bool
    # What this frame leaves out that could also be read as numbers.
    doubt: str = ""
    row_names: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """What the table calls its columns, and its rows."""
        return tuple(self.header[self.columns.start : self.columns.stop]), self.row_names

    def refuse_misfit(self, row: Row) -> None:
        width = _width(row.cells)
        if width > self.width:
            raise InputError(
                f"line {row.line} has {counted(width, 'cell')}, but the table has "
                f"{self.width}. Give every row the same length."
            )
        if self.columns.start and _SUMMARY.fullmatch(row.cells[self.columns.start - 1]):
            raise InputError(f"line {row.line} is a row of totals, not data. Delete it.")

    def numbers(self, row: Row, columns: Iterable[int] | None = None) -> list[Decimal]:
        self.refuse_misfit(row)
        try:
            return [self._cell(row, column) for column in columns or self.columns]
        except InputError as error:
            if len(self.columns) == 1 or any(map(_is_number, row.cells)):
                raise
            hint = "The line holds no numbers: delete it if it is a note or a row of units."
            raise InputError(f"{error}\n{hint}") from None

    def _cell(self, row: Row, column: int) -> Decimal:
        text = row.cells[column] if column < len(row.cells) else ""
        try:
            if self.decimal_comma and "." in text:
                raise InputError(
                    f"{quoted(text)} has a point where other cells have a decimal comma. "
                    "Use one decimal mark, and no thousands separators."
                )
            return read_number(text, decimal_comma=self.decimal_comma)
        except InputError as error:
            name = f"{_column_letters(column)}{row.line}"
            raise InputError(
                f"cell {name} (row {row.line}, column {column + 1}): {error}"
            ) from None


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def split_rows(lines: Iterable[str], delimiter: str, is_spaced: bool = True) -> Iterator[Row]:
    """The rows that hold anything, with their cells as they came.

    `is_spaced` says that a space after a delimiter is only layout.
    """
    csv.field_size_limit(limits.TEXT_BYTES)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    line = 1
    for cells in reader:
        if any(cell.strip() for cell in cells) and not _is_decoration(cells):
            yield Row(line, cells)
        line = reader.line_num + 1


def _is_decoration(cells: list[str]) -> bool:
    """Excel's sep= line, or a Markdown code fence."""
    return _width(cells) == 1 and bool(re.fullmatch(r"sep=.?|```\w*", cells[0].strip()))


def number_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    # pandas writes a missing value in a single column as "", which is not an empty row.
    kept = (
        "nan" if line.strip() == '""' else "" if line.startswith("# ") else line for line in lines
    )
    return (
        Row(row.line, [cell.strip() for cell in row.cells]) for row in split_rows(kept, delimiter)
    )


def find_delimiter(head: list[str]) -> str:
    """The first of tab, semicolon, comma and space that splits most of the lines with digits."""
    bare = [re.sub(r'"[^"]*"', "0", line).strip(" \r\n") for line in head]
    lines = [line for line in bare if re.search("[0-9]", line)]
    for delimiter in DELIMITERS:
        if (
            2 * sum(delimiter in line for line in lines) >= len(lines) > 0
            and delimiter in lines[-1]
        ):
            return delimiter
    # numpy.savetxt separates with spaces unless it is told otherwise.
    return " " if lines and all(map(_is_number, lines[-1].split())) and " " in lines[-1] else ","


def find_frames(rows: list[Row], delimiter: str) -> list[Frame]:
    """Each way to read the table. With several, the last takes everything as data."""
    commas = delimiter in "\t;" and any(
        "," in cell and _is_number(cell) for row in rows for cell in row.cells
    )
    top = next((n for n, row in enumerate(rows) if _is_data(row, rows[-1])), None)
    if top is None:
        raise InputError("it holds no numbers.")
    header = rows[top - 1].cells if top and _width(rows[top - 1].cells) > 1 else []
    body = rows[top:]
    frames: list[Frame] = []

    first = body[0].cells[: _width(body[0].cells)]
    has_corner = not _is_number(first[0])
    numbering = first[has_corner:]
    if (
        not header
        and len(body) > 1
        and (_counts(numbering, 0) or (has_corner and _counts(numbering, 1)))
    ):
        under_numbers = _frames_under(first, body[1:], commas)
        if not first[0] and (_is_index(body[1:]) or _has_names(body[1:], 0)):
            return under_numbers
        if first[0]:
            doubt = f"its first row, {quoted(delimiter.join(first))}, may be a header"
            frames = [frame._replace(doubt=doubt) for frame in under_numbers]
    return frames + _frames_under(header, body, commas)


def _frames_under(header: list[str], body: list[Row], commas: bool) -> list[Frame]:
    widths = [_width(row.cells) for row in body]
    stop = width = max(_width(header), Counter(widths).most_common(1)[0][0])
    start = 0
    while start < stop - 1 and not any(
        _cell_at(cells, start) for cells in (header, *(r.cells for r in body))
    ):
        start += 1
    while header and len(body) > 1 and stop > start + 1 and _has_words(body, stop - 1):
        stop -= 1
    unnamed = bool(header) and _INDEX_HEADER.fullmatch(_cell_at(header, start))
    whole = all(re.fullmatch("[0-9]+", _cell_at(row.cells, start)) for row in body)
    frame = Frame(body[0].line, range(start, stop), width, header, commas)
    if stop - start == 1:
        return [frame]
    without_first = frame._replace(columns=range(start + 1, stop))
    if _has_names(body, start) or (unnamed and whole):
        return [without_first._replace(row_names=tuple(row.cells[start] for row in body))]
    if header and len(body) > 1 and _is_index(body, start):
        return [without_first._replace(doubt="its first column may number the rows"), frame]
    return [frame]


def read_table(text: str) -> Iterator[tuple[list[list[Decimal]], Frame]]:
    """Each reading of the table that is all numbers."""
    lines = lines_of(text)
    delimiter = find_delimiter(lines[:HEAD])
    rows = list(number_rows(lines, delimiter))
    for frame in find_frames(rows[:HEAD], delimiter):
        yield [frame.numbers(row) for row in rows if row.line >= frame.first_line], frame


def _is_data(row: Row, last: Row) -> bool:
    """Titles and headers hold no numbers. A full row of failed numbers is data all the same."""
    filled = [cell for cell in row.cells if cell]
    full = _width(row.cells) >= _width(last.cells)
    if any(map(_is_number, filled)):
        # A short row such as "Rows,3" is a detail of the export.
        return full or not (len(filled) == 2 and filled[0].endswith(":"))
    return full and all(_FAILED_NUMBER.fullmatch(cell[:60]) for cell in filled)


def _has_names(body: list[Row], column: int) -> bool:
    cells = [_cell_at(row.cells, column) for row in body]
    return all(
        cell and not _is_number(cell) and not _FAILED_NUMBER.fullmatch(cell[:60]) for cell in cells
    )


def _has_words(body: list[Row], column: int) -> bool:
    return _has_names(body, column) and all(row.cells[column][0].isalpha() for row in body)


def _is_index(body: list[Row], column: int = 0) -> bool:
    cells = [_cell_at(row.cells, column) for row in body]
    return _counts(cells, 0) or _counts(cells, 1)


def _counts(cells: list[str], start: int) -> bool:
    return bool(cells) and cells == [str(n) for n in range(start, start + len(cells))]


def _is_number(cell: str) -> bool:
    try:
        read_number(cell, decimal_comma=True)
    except InputError:
        return False
    return True


def _cell_at(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _width(cells: list[str]) -> int:
    """The number of cells, less any empty ones at the end."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
