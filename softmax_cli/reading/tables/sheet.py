"""A sheet of answers: a CSV with a header, and one row for each student."""

import csv
import re
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from softmax_cli.core.problem import Problem
from softmax_cli.errors import InputError
from softmax_cli.reading.tables import table
from softmax_cli.reading.tables.answer_columns import answer_columns, meaning_of
from softmax_cli.reading.text.json_text import folded

_HOLDS_NUMBERS = re.compile(r"\W*[0-9]")


class Sheet(NamedTuple):
    header: list[str]
    rows: list[table.Row]
    # For each stage that is asked: its one column, or its column for each class.
    answer_columns: dict[str, list[int]]
    decimal_commas: bool

    @property
    def carried_columns(self) -> list[int]:
        taken = {column for columns in self.answer_columns.values() for column in columns}
        return [column for column in range(len(self.header)) if column not in taken]


def read_sheet(text: str, problem: Problem, mapped: Mapping[str, str]) -> Sheet:
    """`mapped` gives the header for each answer, where a form has headers of its own."""
    lines = table.lines_of(text)
    delimiter, line = _find_header(lines, problem, mapped)
    is_spaced = delimiter + " " in lines[line - 1]
    header, *rows = (
        row for row in table.split_rows(lines, delimiter, is_spaced) if row.line >= line
    )
    columns = answer_columns(header.cells, problem, mapped)
    if not rows:
        raise InputError("it has a header, but no students.")
    sheet = Sheet(header.cells, rows, columns, delimiter != "," and len(header.cells) > 1)
    for row in rows:
        if _swallows_rows(sheet, row, lines, delimiter, is_spaced):
            raise InputError(
                f'line {row.line} opens a quote (") that takes in the rows after it. Mend it.'
            )
    return sheet


def _find_header(lines: list[str], problem: Problem, mapped: Mapping[str, str]) -> tuple[str, int]:
    """The delimiter and the line that give the most answer columns, below any title."""
    wanted = set(map(folded, mapped.values()))
    best, found = (-1, -1), ("", 0)
    for delimiter in table.DELIMITERS:
        widest = 0
        for row in islice(table.split_rows(lines, delimiter), table.HEAD):
            width = sum(bool(cell.strip()) for cell in row.cells)
            # A row of answers is not the header, even that of a student named Max.
            if width > widest or (width > 1 and not any(map(_HOLDS_NUMBERS.match, row.cells))):
                known = (
                    folded(c) in wanted if mapped else meaning_of(c, problem) for c in row.cells
                )
                score, widest = (sum(map(bool, known)), width), max(width, widest)
                if score > best and (score[0] or not found[1] or row.line <= found[1]):
                    best, found = score, (delimiter, row.line)
    if not found[1]:
        raise InputError("it is empty.")
    return found


def _swallows_rows(
    sheet: Sheet, row: table.Row, lines: list[str], delimiter: str, is_spaced: bool
) -> bool:
    """Whether a stray quote has made one cell of what were several students."""
    long_cells = [n for n, cell in enumerate(row.cells) if "\n" in cell or "\r" in cell]
    if not long_cells:
        return False
    reader = csv.reader(
        islice(lines, row.line - 1, None),
        delimiter=delimiter,
        skipinitialspace=is_spaced,
        strict=True,
    )
    try:
        next(reader)
    except csv.Error:
        return True
    if not set(long_cells) & set(sheet.carried_columns):
        return False
    # Two stray quotes close each other. The lines between them still look like rows.
    inside = table.split_rows(lines[row.line : row.line + reader.line_num - 1], delimiter)
    first_answer = next(iter(sheet.answer_columns.values()))[0]
    return any(
        len(other.cells) == len(sheet.header) and _HOLDS_NUMBERS.match(other.cells[first_answer])
        for other in inside
        if '"' not in other.cells[0]
    )
