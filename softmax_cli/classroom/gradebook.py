"""The class list, and the scores that go into it where it is a gradebook's export."""

import re
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Decimal
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from softmax_cli.classroom.headings import begins, column_of
from softmax_cli.classroom.sheet import Sheet, read_sheet, with_cells
from softmax_cli.classroom.spreadsheet import (
    NEEDS_OPENING,
    NEVER_WORKED,
    NO_ID,
    caseless,
    fault_in,
    same_id,
    score_text,
    unguarded,
)
from softmax_cli.errors import InputError, about
from softmax_cli.maths.arithmetic import EXACT, quotient
from softmax_cli.reading import files
from softmax_cli.reading.table import Row
from softmax_cli.text import listed, points, quoted

_NAME, _MOST = r"(?P<name>.*\S) *+", r"(?P<most>\d++(?:[.,]\d++)*+)"
# What each puts around the name of a piece of work, in the header of its column.
HEADERS = {
    system: re.compile(pattern, re.I | re.S)
    for system, pattern in {
        "Canvas": rf"{_NAME}\((?=[^\s()]*\d)[^\s()]*+\)",
        "Blackboard": rf"{_NAME}\[Total Pts: (?:up to )?{_MOST}[^][]*+\] ?\|\d+",
        "Brightspace": rf"{_NAME} ?Points Grade <Numeric MaxPoints:{_MOST}[^<>]*+>",
        "Moodle": rf"[\w ]{{1,30}}: {_NAME}\(Real\)",
        "Moodle, a manual item": rf"{_NAME}\(Real\)",
    }.items()
}
# A column that the system works out itself: Canvas's, Blackboard's and Moodle's.
WORKED_OUT = re.compile(r"(?i)\(read only\)|\[Total Pts: up to |\A\s*(course|category) total\b")
# These are compared in lower case.
ROW_OF_MAXIMA = "points possible"  # Canvas
COLUMN_OF_MAXIMA = "maximum grade"  # Moodle
LAST_COLUMN = "end-of-line indicator"  # Brightspace
AWAITS_A_MARK = ("", "-", "–", "—", "needs grading")  # Moodle's dash, and Blackboard's words
_NUMBER = re.compile(r"[-+]?(?:\d++(?:[.,]\d*+)?|[.,]\d++)")
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})++(?:\.\d++)?")
# Three decimals may be thousands, and so show no decimal mark.
_WITH_DECIMALS = re.compile(r"\d++([.,])(?!\d{3}\Z)\d++")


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


class ScoreColumn(NamedTuple):
    """Where the scores go, and how. With no `place`, the column is new."""

    roster: Roster
    heading: str
    place: int | None
    # The homework's total, and what that is scaled to.
    total: Decimal
    out_of: Decimal | None

    def scaled(self, score: Decimal) -> Decimal:
        if self.out_of is None:
            return score
        share = quotient(EXACT.multiply(score, self.out_of), self.total)
        return share.quantize(Decimal("0.01"), ROUND_HALF_UP, EXACT)


class Clash(NamedTuple):
    """A cell that already has another mark."""

    id: str
    line: int
    old: str
    score: str
    is_a_number: bool
    is_replaced: bool


def column_for(roster: Roster, heading: str, total: Decimal, out_of: Decimal | None) -> ScoreColumn:
    if any(cell.endswith(NEVER_WORKED) for row in roster.sheet.rows for cell in row.cells):
        raise InputError(f"--into: the roster has {NEEDS_OPENING}")
    if out_of is not None and not total:
        raise InputError("--out-of: the homework is worth no points, so there is nothing to scale.")
    column = ScoreColumn(roster, heading.strip(), _index_of(heading, roster), total, out_of)
    if column.place is None:
        _refuse_for_a_course_system(roster, heading)
        return column
    name = quoted(roster.sheet.header[column.place], 80)
    cells = [roster.sheet.header[column.place], *(r.at(column.place) for r in roster.sheet.rows)]
    if any(map(WORKED_OUT.search, cells)):
        raise InputError(f"--into: {name} is read only: the system works it out. Name another.")
    if out_of is None and (others := [most for most in maxima(column) if most != total]):
        raise InputError(
            f"--into: {name} is out of {points(others[0])}, and the homework is out of "
            f"{points(total)}. To scale the scores, add --out-of {points(others[0] or total)}. To "
            f"enter them as they are, add --out-of {points(total)}."
        )
    return column


def _refuse_for_a_course_system(roster: Roster, heading: str) -> None:
    """None of them would import a new column properly."""
    sheet = roster.sheet
    cells = {
        caseless(cell) for row in [sheet.header, *(r.cells for r in sheet.rows)] for cell in row
    }
    signs = {ROW_OF_MAXIMA, COLUMN_OF_MAXIMA, LAST_COLUMN}
    names = [found["name"] for each in sheet.header for found in islice(_decorations(each), 1)]
    if names or cells & signs:
        nearest = get_close_matches(heading, names or sheet.header, n=1, cutoff=0)[0]
        raise InputError(
            f"--into: the roster has no column {quoted(heading, 80)}. The nearest is "
            f"{quoted(nearest, 80)}. For a new one, create the assignment in the course system "
            "first, and export the roster again."
        )


def _index_of(heading: str, roster: Roster) -> int | None:
    """The whole header comes first, and then the name inside a course system's decoration."""
    wanted, header = caseless(heading), roster.sheet.header
    whole = [n for n, each in enumerate(header) if caseless(each) == wanted]
    columns = whole or [
        n
        for n, each in enumerate(header)
        if any(caseless(found["name"]) == wanted for found in _decorations(each))
    ]
    if not wanted or roster.column in columns:
        raise InputError("--into: name the column for the scores, and not that of the ids.")
    if len(columns) > 1:
        both = listed([quoted(header[n], 80) for n in columns], limit=3)
        raise InputError(f"--into: the roster has {both}. Give the whole header of one.")
    return columns[0] if columns else None


def _decorations(header: str) -> Iterator[re.Match[str]]:
    return filter(None, (each.fullmatch(header.strip()) for each in HEADERS.values()))


def maxima(column: ScoreColumn) -> list[Decimal]:
    """All that the roster states for the column."""
    sheet, index = column.roster.sheet, column.place
    if index is None:
        return []
    stated = [found.groupdict().get("most", "") for found in _decorations(sheet.header[index])]
    for row in sheet.rows:
        if ROW_OF_MAXIMA in map(caseless, row.cells):
            stated.append(row.at(index))
    for n, heading in enumerate(sheet.header):
        if caseless(heading) == COLUMN_OF_MAXIMA:
            stated += [row.at(n) for row in column.roster.rows.values()]
    return [number for number in map(_number_in, stated) if number is not None]


def with_scores(
    column: ScoreColumn, scores: Mapping[str, Decimal], *, replaces: bool
) -> tuple[str, list[Clash]]:
    """The roster's own text, in which only the cells that get a score change."""
    roster, point = column.roster, _decimal_mark(column)
    cells, clashes = dict[int, str](), list[Clash]()
    for id, unscaled in scores.items():
        row, score = roster.rows[same_id(id)], column.scaled(unscaled)
        old = "" if column.place is None else unguarded(row.at(column.place).strip())
        number, text = _number_in(old), score_text(score, point)
        if caseless(old) in AWAITS_A_MARK:
            cells[row.line] = text
        elif number != score:
            is_a_number = number is not None
            clashes.append(Clash(id, row.line, old, text, is_a_number, replaces and is_a_number))
            cells |= {row.line: text} if clashes[-1].is_replaced else {}
    if column.place is not None:
        return with_cells(roster.sheet, column.place, cells), clashes
    sheet = roster.sheet
    cells = {row.line: "" for row in sheet.rows} | cells | {sheet.line: column.heading}
    end = max(len(sheet.header), *(len(row.cells) for row in sheet.rows))
    return with_cells(sheet, end, cells), clashes


def _number_in(cell: str) -> Decimal | None:
    if _WITH_THOUSANDS.fullmatch(cell.strip()):
        return Decimal(cell.replace(",", ""))
    return Decimal(cell.replace(",", ".")) if _NUMBER.fullmatch(cell.strip()) else None


def _decimal_mark(column: ScoreColumn) -> str:
    """A point, which every system takes, unless the column or the roster shows only commas."""
    rows = column.roster.sheet.rows
    own = [] if column.place is None else [row.at(column.place) for row in rows]
    for cells in (own, [cell for row in rows for cell in row.cells]):
        matches = (_WITH_DECIMALS.fullmatch(cell.strip()) for cell in cells)
        if marks := {found[1] for found in matches if found}:
            return "," if marks == {","} else "."
    return "."
