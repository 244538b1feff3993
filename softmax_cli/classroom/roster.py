"""The class list, which may be a gradebook's export that is to get its scores."""

from typing import NamedTuple

from softmax_cli.classroom.headings import begins, column_of
from softmax_cli.classroom.ids import NO_ID, fault_in, same_id
from softmax_cli.classroom.sheet import Sheet, read_sheet
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.tables.table import Row
from softmax_cli.text import listed, quoted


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
