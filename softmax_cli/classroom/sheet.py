"""A sheet of answers: a header, and one row for each student."""

import codecs
import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from softmax_cli.classroom.headings import Headings
from softmax_cli.errors import InputError
from softmax_cli.reading import files
from softmax_cli.reading.tables import table
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import listed, quoted

# The columns that grading adds, before one for each answer's verdict.
RESULTS, SCORES, VERDICT = (
    ["result", "first_wrong", "mistake", "feedback"],
    ["score", "max_score"],
    "_verdict",
)
_HOLDS_NUMBERS = re.compile(r"\W*[0-9]")
_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Sheet(NamedTuple):
    header: list[str]
    rows: list[Row]
    delimiter: str = ","
    # Whether it opens with a byte-order mark.
    has_mark: bool = True

    def filled(self, column: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.at(column).strip())]


class _Header(NamedTuple):
    """The best has the most answers, and then the most cells."""

    answers: int
    width: int
    line: int


def read_sheet(path: str, headings: Headings) -> Sheet:
    data = files.read_bytes(path)
    if data.startswith(files.ZIP):
        sheet = _from_workbook(data, headings)
    else:
        sheet = _from_text(files.decoded(data), headings)._replace(has_mark=data.startswith(_MARKS))
    if not sheet.rows:
        raise InputError("it has a header, but no students.")
    return _ungraded(sheet, headings)


def _from_workbook(data: bytes, headings: Headings) -> Sheet:
    from softmax_cli.classroom.workbook import workbook_sheets

    sheets = {title: rows for title, rows in workbook_sheets(data).items() if rows}
    if not sheets:
        raise InputError("it is empty.")
    headers = {title: _find_header(rows, headings) for title, rows in sheets.items()}
    titles = [title for title in sheets if headers[title].answers] or list(sheets)[:1]
    if len(titles) > 1:
        some = listed([*map(quoted, titles)], limit=3)
        raise InputError(f"its sheets {some} each have answers. Hide all but the one to mark.")
    header, *rows = (row for row in sheets[titles[0]] if row.line >= headers[titles[0]].line)
    return Sheet(header.cells, rows)


def _from_text(text: str, headings: Headings) -> Sheet:
    lines = list(table.lines_of(text))
    headers = {
        delimiter: _find_header(top, headings)
        for delimiter in reversed(table.DELIMITERS)
        if (top := list(islice(table.split_rows(lines, delimiter), table.HEAD)))
    }
    if not headers:
        raise InputError("it is empty.")
    delimiter = max(headers, key=lambda each: (*headers[each][:2], -headers[each].line))
    line = headers[delimiter].line
    is_spaced = delimiter + " " in re.sub('"[^"]*"', "", lines[line - 1])
    header, *rows = (r for r in table.split_rows(lines, delimiter, is_spaced) if r.line >= line)
    sheet = Sheet(header.cells, rows, delimiter)
    for row in rows:
        if _swallows_rows(sheet, row, lines, is_spaced):
            raise InputError(
                f'line {row.line} opens a quote (") that takes in the rows after it. Mend it.'
            )
    return sheet


def _find_header(rows: list[Row], headings: Headings) -> _Header:
    """The row that names the most answers or, if none names any, the first that is no title."""
    headers = [
        _Header(headings.count_in(row.cells), row.width, row.line)
        for row in _possible_headers(rows[: table.HEAD])
    ]
    if any(header.answers for header in headers):
        return max(headers, key=lambda header: header[:2])
    usual = sorted(row.width for row in rows)[len(rows) // 2]
    return next((header for header in headers if header.width >= usual), headers[0])


def _possible_headers(rows: list[Row]) -> Iterator[Row]:
    """A row of answers is not one, even that of a student named Max."""
    widest = 0
    for row in rows:
        width = sum(bool(cell.strip()) for cell in row.cells)
        if width > widest or (width > 1 and not any(map(_HOLDS_NUMBERS.match, row.cells))):
            yield row
        widest = max(width, widest)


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


def _ungraded(sheet: Sheet, headings: Headings) -> Sheet:
    """Less the columns of an earlier grading, which has "first_wrong" however it was edited."""
    header = [cell.strip() for cell in sheet.header]
    if RESULTS[1] not in header:
        return sheet
    start = max(header.index(RESULTS[1]) - 1, 0)
    later = list(enumerate(header))[start:]
    verdicts = [
        n
        for n, name in later
        if name.endswith(VERDICT)
        and headings.stage_named(name.removesuffix(VERDICT).partition("[")[0])
    ]
    results = {name: n for n, name in reversed(later) if name in RESULTS}
    # A teacher may have a score too. Ours is the last before the verdicts.
    scores = {name: n for n, name in later if name in SCORES and n < min(verdicts, default=0)}
    added = {*results.values(), *scores.values(), *verdicts}

    def kept(cells: list[str]) -> list[str]:
        return [cell for n, cell in enumerate(cells) if n not in added]

    rows = [row._replace(cells=kept(row.cells)) for row in sheet.rows]
    return sheet._replace(header=kept(sheet.header), rows=rows)
