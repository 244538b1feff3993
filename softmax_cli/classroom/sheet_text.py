"""A sheet as CSV again, with one column's cells changed and all else as it came."""

import re
from collections.abc import Mapping
from itertools import accumulate

from softmax_cli.classroom.sheet import Sheet
from softmax_cli.classroom.spreadsheet import csv_text
from softmax_cli.reading.table import Row, lines_of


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
