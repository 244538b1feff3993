"""The class list, which may be a gradebook's export that is to get its scores."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from softmax_cli.classroom.headings import begins, column_of
from softmax_cli.classroom.ids import NO_ID, fault_in, same_id
from softmax_cli.classroom.sheet import Sheet, read_sheet
from softmax_cli.classroom.spreadsheet import (
    NEEDS_OPENING,
    NEVER_WORKED,
    csv_text,
    decimal_mark,
    score_text,
)
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.tables.table import Row, lines_of
from softmax_cli.text import listed, quoted

# A gradebook may put its own id for a column after the header, as in "Homework 1 (12)".
_WITH_AN_ID = re.compile(r"(?s)(.*?)\s*\([^\s()]*\d[^\s()]*\)")


class Roster(NamedTuple):
    sheet: Sheet
    column: int
    # Each student's row, by `same_id`.
    rows: dict[str, Row]

    @property
    def ids(self) -> list[str]:
        return [*map(self.spelling_of, self.rows)]

    def spelling_of(self, id: str) -> str:
        return self.rows[same_id(id)].at(self.column).strip()

    def column_for(self, heading: str) -> int | None:
        """The one that has this whole header, or None if it would be new."""
        wanted, header = same_id(heading), [same_id(each) for each in self.sheet.header]
        bare = [found[1] if (found := _WITH_AN_ID.fullmatch(each)) else each for each in header]
        names = header if wanted in header else bare
        columns = [n for n, name in enumerate(names) if name == wanted]
        if not wanted or self.column in columns:
            raise InputError("--into: name the column for the scores, and not that of the ids.")
        if len(columns) > 1:
            both = listed([quoted(self.sheet.header[n]) for n in columns], limit=3)
            raise InputError(f"--into: the roster has {both}. Give the whole header of one.")
        return columns[0] if columns else None

    def with_scores(self, heading: str, scores: Mapping[str, Decimal]) -> str:
        """Its own text, in which only the cells of the students who have a score change."""
        sheet, column = self.sheet, self.column_for(heading)
        others = [cell for row in sheet.rows for cell in row.cells]
        if any(cell.endswith(NEVER_WORKED) for cell in others):
            raise InputError(f"--into: the roster has {NEEDS_OPENING}")
        point = decimal_mark(sheet.delimiter, others)
        cells = {self.rows[same_id(id)].line: score_text(n, point) for id, n in scores.items()}
        if column is None:
            column = max(len(sheet.header), *(len(row.cells) for row in sheet.rows))
            cells = {row.line: "" for row in sheet.rows} | cells | {sheet.line: heading.strip()}
        mark = "\ufeff" if sheet.has_mark else ""
        return mark + (_edited if sheet.text else _written_afresh)(sheet, column, cells)


def read_roster(path: str, heading: str) -> Roster:
    """A row with no id, such as Canvas's Points Possible, is no student."""
    with about(files.name_of(path)):
        sheet = read_sheet(path, lambda cells: any(begins(heading, cell) for cell in cells))
        if not any(begins(heading, cell) for cell in sheet.header):
            has = listed([*map(quoted, sheet.header)], limit=8)
            raise InputError(
                f"no column is headed {quoted(heading)}. It has {has}. Add --roster-id HEADER."
            )
        column, rows = column_of(heading, sheet.header), dict[str, Row]()
        for row in sheet.rows:
            id = row.at(column)
            if NO_ID.fullmatch(id):
                continue
            if fault := fault_in(id):
                raise InputError(f"line {row.line}: {fault}")
            if (first := rows.setdefault(same_id(id), row)) is not row:
                raise InputError(
                    f"lines {first.line} and {row.line} both have the id {quoted(id)}. Keep one."
                )
        if not rows:
            raise InputError(f"it has no ids under {quoted(sheet.header[column])}.")
        return Roster(sheet, column, rows)


def _edited(sheet: Sheet, column: int, cells: Mapping[int, str]) -> str:
    """`cells` are by line. Going through csv again would change how the others are quoted."""
    text, delimiter = sheet.text, sheet.delimiter
    cell = re.compile(rf'(?: *"(?:[^"]|"")*+")?[^{delimiter}\r\n]*')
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
    return csv_text(
        [cells.get(row.line, row.at(n)) if n == column else row.at(n) for n in range(width)]
        for row in rows
    )
