"""A sheet of answers or a class list: a header, and a row for each student or attempt."""

import codecs
import csv
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import accumulate, islice, pairwise
from typing import NamedTuple, TypeAlias

from softmax_cli import limits
from softmax_cli.classroom.spreadsheet import Spanned, csv_text
from softmax_cli.errors import InputError
from softmax_cli.reading import files, table
from softmax_cli.reading.table import Row, lines_of
from softmax_cli.text import listed, quoted

# How many of the columns that are looked for a row would name, were it the header.
Finder: TypeAlias = Callable[[list[str]], int]
_HOLDS_NUMBERS = re.compile(r"\W*[0-9]")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Sheet(NamedTuple):
    header: list[str]
    # That of the header.
    line: int
    rows: list[Row]
    # A workbook has no text, and may have other sheets with something in them.
    text: str = ""
    other_sheets: tuple[str, ...] = ()
    delimiter: str = ","
    # Whether it opens with a byte-order mark.
    has_mark: bool = True
    # The lines of those whom an earlier grading found absent.
    absent: Collection[int] = ()


class _Header(NamedTuple):
    """How many of the columns that are looked for a row names, and how many cells it fills."""

    found: int
    width: int
    line: int


def read_sheet(path: str, finder: Finder) -> Sheet:
    data = files.read_bytes(path)
    if data.startswith(files.ZIP):
        sheet = _from_workbook(data, finder)
    else:
        sheet = _from_text(files.decoded(data), finder)._replace(has_mark=data.startswith(_MARKS))
    if not sheet.rows:
        raise InputError("it has a header, but no students.")
    if len(sheet.rows) > limits.SHEET_ROWS:
        raise InputError(f"it has more than {limits.SHEET_ROWS:,} rows. Take the class in parts.")
    return sheet


def _from_workbook(data: bytes, finder: Finder) -> Sheet:
    from softmax_cli.classroom.workbook import workbook_sheets

    sheets = {title: rows for title, rows in workbook_sheets(data).items() if rows}
    if not sheets:
        raise InputError("it is empty.")
    headers = {title: _find_header(rows, finder) for title, rows in sheets.items()}
    title, *rivals = [title for title in sheets if headers[title].found] or list(sheets)[:1]
    if rivals:
        some = listed([*map(quoted, [title, *rivals])], limit=3)
        raise InputError(f"its sheets {some} each have such columns. Hide all but the one to read.")
    header, *rows = (row for row in sheets[title] if row.line >= headers[title].line)
    others = tuple(other for other in sheets if other != title)
    return Sheet(_across_merges(header.cells), header.line, rows, other_sheets=others)


def _across_merges(header: list[str]) -> list[str]:
    """A header that is merged across columns names each in turn: p_1, p_2 and so on."""
    starts = [n for n, cell in enumerate(header) if not isinstance(cell, Spanned)]
    return [
        f"{header[start]}_{n + 1}" if end - start > 1 else header[start]
        for start, end in pairwise([*starts, len(header)])
        for n in range(end - start)
    ]


def _from_text(text: str, finder: Finder) -> Sheet:
    lines = list(table.lines_of(text))
    headers = {
        delimiter: _find_header(top, finder)
        for delimiter in reversed(table.DELIMITERS)
        if (top := list(islice(table.split_rows(lines, delimiter), table.HEAD)))
    }
    if not headers:
        raise InputError("it is empty.")
    delimiter = max(headers, key=lambda each: _merit(headers[each]))
    line = headers[delimiter].line
    is_spaced = delimiter + " " in re.sub('"[^"]*"', "", lines[line - 1])
    below = (row for row in table.split_rows(lines, delimiter, is_spaced) if row.line >= line)
    header, *rows = islice(below, limits.SHEET_ROWS + 2)
    sheet = Sheet(header.cells, line, rows, text, delimiter=delimiter)
    for row in rows:
        if _swallows_rows(sheet, row, lines, is_spaced):
            raise InputError(
                f'line {row.line} opens a quote (") that takes in the rows after it. Mend it.'
            )
    return sheet


def _merit(header: _Header) -> tuple[int, ...]:
    """Under one delimiter. A later row never wins by naming more, or rows would go missing."""
    if header.found and header.width > 1:
        return 2, -header.line, header.found, header.width
    return bool(header.found), header.width, -header.line


def _find_header(rows: list[Row], finder: Finder) -> _Header:
    """The first row that names what is looked for or, if none does, the first that is no title."""
    possible = list(_possible_headers(rows[: table.HEAD]))
    naming = [row for row in possible if finder(row.cells)]
    if naming:
        header = next(row for row in naming if not _is_a_title(row, naming, rows))
    else:
        usual = sorted(row.width for row in rows)[len(rows) // 2]
        header = next((row for row in possible if row.width >= usual), possible[0])
    return _Header(finder(header.cells), header.width, header.line)


def _is_a_title(row: Row, naming: list[Row], rows: list[Row]) -> bool:
    """A title is one cell, and no numbers stand between it and the header below it."""
    below = next((other for other in naming if other.line > row.line), None)
    if below is None or _filled(row) > 1:
        return False
    between = (other for other in rows if row.line < other.line < below.line)
    return not any(_HOLDS_NUMBERS.match(other.cells[0]) for other in between)


def _possible_headers(rows: list[Row]) -> Iterator[Row]:
    """A row of answers is not one, even that of a student named Max."""
    widest = 0
    for row in rows:
        filled = _filled(row)
        if filled > widest or (filled > 1 and not any(map(_HOLDS_NUMBERS.match, row.cells))):
            yield row
        widest = max(filled, widest)


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _swallows_rows(sheet: Sheet, row: Row, lines: list[str], is_spaced: bool) -> bool:
    """Whether a stray quote has made one cell of what were several students."""
    long_cells = [cell for cell in row.cells if "\n" in cell or "\r" in cell]
    if not long_cells:
        return False
    rest = islice(lines, row.line - 1, None)
    reader = csv.reader(rest, delimiter=sheet.delimiter, skipinitialspace=is_spaced, strict=True)
    try:
        next(reader)
    except csv.Error:
        return True
    # Two stray quotes close each other. The lines between them still look like rows.
    inside = table.split_rows(lines[row.line : row.line + reader.line_num - 1], sheet.delimiter)
    return any(
        len(other.cells) == len(sheet.header)
        and any(map(_HOLDS_NUMBERS.match, other.cells))
        and not _HOLDS_NUMBERS.match(long_cells[0])
        for other in inside
        if '"' not in other.cells[0]
    )


def with_cells(sheet: Sheet, column: int, cells: Mapping[int, str]) -> str:
    """`cells` are by line."""
    mark = "\ufeff" if sheet.has_mark else ""
    return mark + (_edited if sheet.text else _written_afresh)(sheet, column, cells)


def _edited(sheet: Sheet, column: int, cells: Mapping[int, str]) -> str:
    """Going through csv again would change how the other cells are quoted."""
    text, delimiter = sheet.text, sheet.delimiter
    cell = re.compile(rf'(?: *+"(?:[^"]|"")*+")?[^{delimiter}\r\n]*')
    starts, pieces, done = [0, *accumulate(map(len, lines_of(text)))], [], 0
    for line in sorted(cells):
        found, before = cell.match(text, starts[line - 1]), column
        while found and before and text.startswith(delimiter, found.end()):
            found, before = cell.match(text, found.end() + 1), before - 1
        assert found
        # A row that ends early gets the delimiters that it lacks.
        pieces += [text[done : found.end() if before else found.start()], delimiter * before]
        pieces.append(csv_text([[cells[line]]], delimiter).rstrip("\r\n") if cells[line] else "")
        done = found.end()
    return "".join(pieces) + text[done:]


def _written_afresh(sheet: Sheet, column: int, cells: Mapping[int, str]) -> str:
    """A workbook's sheet has no text of its own."""
    rows = [Row(sheet.line, sheet.header), *sheet.rows]
    width = max(column + 1, *(len(row.cells) for row in rows))

    def changed(row: Row) -> list[str]:
        old = row.first(width)
        return [*old[:column], cells.get(row.line, old[column]), *old[column + 1 :]]

    return csv_text(map(changed, rows))
