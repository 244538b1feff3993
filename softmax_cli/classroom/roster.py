"""The class list, which may be a gradebook's export that is to get its scores."""

from typing import NamedTuple

from softmax_cli.classroom.headings import begins, column_of
from softmax_cli.classroom.sheet import Sheet, read_sheet
from softmax_cli.classroom.spreadsheet import NO_ID, fault_in, same_id
from softmax_cli.errors import InputError, about
from softmax_cli.reading import files
from softmax_cli.reading.table import Row
from softmax_cli.text import listed, quoted


class Roster(NamedTuple):
    sheet: Sheet
    column: int
    # Each student's row, by `same_id`.
    rows: dict[str, Row]
    # The column that the question sheets were made for, where the teacher has said.
    sheets_by: int | None = None

    @property
    def ids(self) -> list[str]:
        return [*map(self.spelling_of, self.rows)]

    def spelling_of(self, id: str) -> str:
        return self.rows[same_id(id)].at(self.column).strip()

    def sheet_id_of(self, id: str) -> str:
        """The one that the student's own numbers were drawn for."""
        column = self.column if self.sheets_by is None else self.sheets_by
        return self.rows[same_id(id)].at(column).strip()


def read_roster(path: str, heading: str, sheets_by: str | None = None) -> Roster:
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
        with about("--sheets-by"):
            made_for = None if sheets_by is None else column_of(sheets_by, sheet.header)
        return Roster(sheet, column, rows, made_for)
