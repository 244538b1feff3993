"""Where a table's numbers stand, among its titles, headers, row names and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from softmax_cli.errors import InputError
from softmax_cli.reading.tables import table
from softmax_cli.reading.tables.table import Row
from softmax_cli.reading.text.number import is_number, read_number
from softmax_cli.text import counted, quoted

# Text that stands for a number, however badly, and so is never a name.
_FAILED_NUMBER = re.compile(
    r"(?i)n/?a|nan|null|none|true|false|err(or)?(:\d+)?|#\S+[!?]|#n/a|[-–—?.#]+|=.*"
    r"|\W*[\d.,]+e?\W*|.*\d[.,]\d.*|[ol][.,]\d+"
)
_SUMMARY = re.compile(r"(?i)(grand |sub)?totals?|sum|mean|average")
_INDEX_HEADING = re.compile(r"(?i)|index|unnamed: 0")
_TEXT_HEADING = re.compile(r"(?i).*name|text|label|class|id|target|notes?|comments?")
_NOT_DATA_HEADING = re.compile(r"(?i)id|target|label")


class Frame(NamedTuple):
    first_line: int
    columns: Sequence[int]
    width: int
    header: list[str]
    # The decimal marks that a cell may use.
    marks: str
    # What this frame leaves out that could also be read as numbers.
    doubt: str = ""
    row_names: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[tuple[str, ...], ...]:
        """What the table calls its columns, and its rows."""
        return tuple(self.header[n] for n in self.columns if n < len(self.header)), self.row_names

    def refuse_misfit(self, row: Row) -> None:
        if row.width > self.width:
            raise InputError(
                f"line {row.line} has {counted(row.width, 'cell')}, but the table has "
                f"{self.width}. Give every row the same length."
            )
        if self.row_names and _SUMMARY.fullmatch(row.at(self.columns[0] - 1)):
            raise InputError(f"line {row.line} is a row of totals, not data. Delete it.")

    def numbers(self, row: Row) -> list[Decimal]:
        self.refuse_misfit(row)
        try:
            return [self._cell(row, column) for column in self.columns]
        except InputError as error:
            if len(self.columns) == 1 or any(map(is_number, row.cells)):
                raise
            hint = "The line holds no numbers: delete it if it is a note or a row of units."
            raise InputError(f"{error}\n{hint}") from None

    def _cell(self, row: Row, column: int) -> Decimal:
        text = row.at(column)
        try:
            if "." in text and "." not in self.marks:
                raise InputError(
                    f"{quoted(text)} has a point where other cells have a decimal comma. "
                    "Use one decimal mark, and no thousands separators."
                )
            return read_number(text, decimal_comma="," in self.marks)
        except InputError as error:
            name = f"{_column_letters(column)}{row.line}"
            raise InputError(
                f"cell {name} (row {row.line}, column {column + 1}): {error}"
            ) from None


def read_table(text: str) -> list[tuple[list[list[Decimal]], Frame]]:
    """Each reading of the table. All must be wholly numbers."""
    lines = table.lines_of(text)
    delimiter = table.find_delimiter(lines[: table.HEAD])
    rows = list(table.number_rows(lines, delimiter))
    return [
        ([frame.numbers(row) for row in rows if row.line >= frame.first_line], frame)
        for frame in find_frames(rows[: table.HEAD], delimiter)
    ]


def find_frames(rows: list[Row], delimiter: str) -> list[Frame]:
    """Each way to read the table. With several, the last takes the most as data."""
    top = next((n for n, row in enumerate(rows) if _is_data(row, rows[-1])), None)
    if top is None:
        raise InputError("it holds no numbers.")
    # Under a full header, another full row of words is a bad row and not a second header.
    while top > 1 and all(_is_full(row, rows[-1]) for row in rows[top - 2 : top]):
        top -= 1
    header = rows[top - 1].cells if top and rows[top - 1].width > 1 else []
    body, marks = rows[top:], _decimal_marks(rows, delimiter)
    as_data = _frames_under(header, body, marks)

    first = body[0].cells[: body[0].width]
    has_corner = not is_number(first[0])
    is_numbering = _counts(first[has_corner:], 0) or (has_corner and _counts(first[1:], 1))
    if header or len(body) == 1 or not is_numbering:
        return as_data
    # pandas numbers the columns when they have no names.
    under_numbers = _frames_under(first, body[1:], marks)
    if has_corner and (_is_whole(body[1:], 0) or (not first[0] and _has_names(body[1:], 0))):
        return under_numbers
    doubt = f"its first row, {quoted(delimiter.join(first))}, may be a header"
    return [frame._replace(doubt=doubt) for frame in under_numbers if first[0]] + as_data


def _frames_under(header: list[str], body: list[Row], marks: str) -> list[Frame]:
    heads = Row(0, header)
    width = max(heads.width, Counter(row.width for row in body).most_common(1)[0][0])
    start = 0
    if header or len(body) > 1:
        while start < width - 1 and not any(row.at(start) for row in (heads, *body)):
            start += 1
    columns = list(range(start, width))
    names: tuple[str, ...] = ()
    is_index = bool(header and _INDEX_HEADING.fullmatch(heads.at(start))) and _is_whole(body, start)
    if len(columns) > 1 and (is_index or _has_names(body, start)):
        names = tuple(row.at(start) for row in body)
        del columns[0]
    if header:
        columns = [n for n in columns if not _is_text(heads.at(n), body, n)] or columns
    frame = Frame(body[0].line, columns, width, header, marks, row_names=names)

    def may_not_be_data(column: int) -> bool:
        if _NOT_DATA_HEADING.fullmatch(heads.at(column)):
            return "." not in body[0].at(column)
        cells = [row.at(column) for row in body]
        return column == start and len(body) > 1 and (_counts(cells, 0) or _counts(cells, 1))

    sure = [column for column in columns if not (header and may_not_be_data(column))]
    if not sure or sure == columns:
        return [frame]
    doubtful = heads.at(min(set(columns) - set(sure)))
    return [
        frame._replace(columns=sure, doubt=f"its column {quoted(doubtful)} may not be data"),
        frame,
    ]


def _decimal_marks(rows: list[Row], delimiter: str) -> str:
    if delimiter not in "\t;":
        return "."
    for mark in ",.":
        if any(mark in cell and is_number(cell) for row in rows for cell in row.cells):
            return mark
    return ",."


def _is_data(row: Row, last: Row) -> bool:
    """Titles and headers hold no numbers. A full row of failed numbers is data all the same."""
    filled = [cell for cell in row.cells if cell]
    full = row.width >= last.width
    if any(map(is_number, filled)):
        # A short row such as "Rows:,3" is a detail of the export.
        return full or not (len(filled) == 2 and filled[0].endswith(":"))
    return full and not any(map(_is_name, filled))


def _is_full(row: Row, last: Row) -> bool:
    return row.width == last.width > 1 and all(row.cells[1 : row.width])


def _is_name(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _FAILED_NUMBER.fullmatch(cell[:60])


def _has_names(body: list[Row], column: int) -> bool:
    cells = [row.at(column) for row in body]
    return any(map(_is_name, cells)) and not any(map(is_number, cells))


def _is_text(heading: str, body: list[Row], column: int) -> bool:
    cells = [row.at(column) for row in body]
    if _TEXT_HEADING.fullmatch(heading):
        return any(map(_is_name, cells))
    return len(body) > 1 and all(_is_name(cell) and cell[0].isalpha() for cell in cells)


def _is_whole(body: list[Row], column: int) -> bool:
    return all(re.fullmatch("[0-9]+", row.at(column)) for row in body)


def _counts(cells: list[str], start: int) -> bool:
    return bool(cells) and cells == [str(n) for n in range(start, start + len(cells))]


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
