"""Where a table's numbers stand, among its titles, headers, row names and notes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from softmax_cli.errors import InputError
from softmax_cli.reading.names import counting
from softmax_cli.reading.readings import Doubt, Names, Reading
from softmax_cli.reading.tables.table import Row
from softmax_cli.reading.text.number import is_number
from softmax_cli.reading.text.separators import may_be_thousands
from softmax_cli.text import quoted

# Text that stands for a number, however badly, and so is never a name.
_FAILED_NUMBER = re.compile(
    r"(?i)n/?a|nan|null|none|true|false|err(or)?(:\d+)?|#\S+[!?]|#n/a|[-–—?.#…]+|=.*|.*=\W*\d+"
    r"|\W*[\d.,]+e?\W*|.*\d[.,]\d.*|(?-i:[OlI]?[.,]\d+|[-+]?\d[\dOlI]*)|-?\d*(pi|π)(/\d+)?"
    r"|.*(log|ln|exp|sqrt|sin|cos|tanh?|sigmoid|frac)\W*\d.*|.*\d\W*[-+*/^]\W*\d\W*|[-+].*"
)
_INDEX_HEADING = re.compile(r"(?i)|index|unnamed: 0")
ID_HEADING = re.compile(r"(?i:(.*[_ .-])?id)|.*[a-z]I[dD]")
_NOT_DATA_HEADING = re.compile(
    rf"{ID_HEADING.pattern}|(?i:(.*[_ ])?(target|label|class|index|idx))"
)
_TEXT_HEADING = re.compile(r"(?i).*name|text|label|class|id|target|notes?|comments?")
# So many numbers that count, beside decimals, are seldom data.
_LONG_COUNT = 3


class Frame(NamedTuple):
    first_line: int
    columns: Sequence[int]
    width: int
    header: list[str]
    # The decimal marks that a cell may use.
    marks: str
    name_column: int | None = None
    doubts: tuple[Doubt, ...] = ()

    @property
    def column_names(self) -> Names:
        return tuple(Row(0, self.header).at(n) for n in self.columns) if self.header else ()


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
    as_data = list(_frames_under(header, body, marks))
    if header or len(body) == 1:
        return as_data

    # pandas numbers the columns when they have no names.
    first, below = body[0].cells[: body[0].width], body[1:]
    has_corner = not is_number(first[0])
    numbering = first[has_corner:]
    is_likely = len(numbering) >= _LONG_COUNT and _have_decimals(below, range(1, len(first)))
    if not _counts(numbering) or not (has_corner or is_likely or numbering[0] == "0"):
        return as_data
    under_numbers = list(_frames_under(first, below, marks))
    if has_corner and (_are_whole(below, 0) or (not first[0] and _has_names(below, 0))):
        return under_numbers
    is_likely = is_likely and (has_corner or _have_decimals(below, [0]))
    doubt = Doubt(f"its first row, {quoted(delimiter.join(first))},", is_likely)
    doubted = [frame._replace(doubts=(doubt, *frame.doubts)) for frame in under_numbers]
    return (doubted if first[0] else []) + as_data


def _frames_under(header: list[str], body: list[Row], marks: str) -> Iterator[Frame]:
    heads = Row(0, header)
    width = max(heads.width, Counter(row.width for row in body).most_common(1)[0][0])
    start = 0
    if header or len(body) > 1:
        while start < width - 1 and not any(row.at(start) for row in (heads, *body)):
            start += 1
    is_index = bool(header and _INDEX_HEADING.fullmatch(heads.at(start))) and _are_whole(
        body, start
    )
    is_named = start < width - 1 and (is_index or _has_names(body, start))
    columns = list(range(start + is_named, width))
    if header:
        columns = [n for n in columns if not _is_text(heads.at(n), body, n)] or columns
    frame = Frame(body[0].line, columns, width, header, marks, start if is_named else None)

    doubts = {
        n: _column_doubt(heads.at(n))
        for n in (columns if header else [])
        if _may_not_be_data(heads.at(n), (row.at(n) for row in body))
    }
    if len(columns) == 2 and start in doubts and len(body) >= _LONG_COUNT:
        # A class's number beside its value.
        is_likely = _counts([row.at(start) for row in body]) and _have_decimals(body, columns[1:])
        doubts[start] = doubts[start]._replace(is_likely=is_likely)
    if not is_named and start in columns and start not in doubts:
        doubts |= _first_column_as_index(heads, body, [n for n in columns if n not in doubts])
    if 0 < len(doubts) < len(columns):
        sure = [n for n in columns if n not in doubts]
        names = start if start in doubts and not header else frame.name_column
        yield frame._replace(columns=sure, name_column=names, doubts=tuple(doubts.values()))
    yield frame


def with_doubtful_columns(reading: Reading) -> list[Reading]:
    """The readings of a DataFrame, whose ids and targets are columns like any other."""
    doubts = {
        n: _column_doubt(heading)
        for n, heading in enumerate(reading.columns)
        if _may_not_be_data(heading, map(str, reading.array[:, n]))
    }
    sure = [n for n in range(len(reading.columns)) if n not in doubts]
    names = tuple(reading.columns[n] for n in sure)
    less = reading._replace(array=reading.array[:, sure], columns=names, doubts=(*doubts.values(),))
    return [less, reading] if doubts and sure else [reading]


def _may_not_be_data(heading: str, cells: Iterable[str]) -> bool:
    are_whole = (re.fullmatch(r"([0-9]+([.,]0*)?)?", cell) for cell in cells)
    return bool(_NOT_DATA_HEADING.fullmatch(heading)) and all(are_whole)


def _column_doubt(heading: str) -> Doubt:
    doubt = Doubt(f"its column {quoted(heading)}", heading=heading)
    return doubt._replace(to_keep="rename it") if _NOT_DATA_HEADING.fullmatch(heading) else doubt


def _first_column_as_index(heads: Row, body: list[Row], columns: list[int]) -> dict[int, Doubt]:
    first, *others = columns
    cells = [row.at(first) for row in body]
    if len(cells) < 2 or not others or not _are_whole(body, first):
        return {}
    are_decimals, is_long = _have_decimals(body, others), len(cells) >= _LONG_COUNT
    if heads.cells:
        is_doubtful = _counts(cells) or (are_decimals and len(set(cells)) == len(cells))
        return {first: _column_doubt(heads.at(first))} if is_doubtful else {}
    has_decimals = any(re.search("[.,]", row.at(n)) for row in body for n in others)
    is_doubtful = bool(counting(cells)) and (has_decimals or (is_long and cells[0] == "0"))
    what = f"its first column, {quoted(','.join(cells))},"
    return {first: Doubt(what, is_long and are_decimals)} if is_doubtful else {}


def _decimal_marks(rows: list[Row], delimiter: str) -> str:
    if delimiter not in "\t;":
        return "."
    with_commas = [cell for row in rows for cell in row.cells if "," in cell and is_number(cell)]
    if with_commas and delimiter == "\t" and may_be_thousands(with_commas):
        raise InputError(
            f"the comma in {quoted(with_commas[0])} can be read two ways. Write decimals with a "
            "point, and leave out thousands separators."
        )
    has_points = any("." in cell and is_number(cell) for row in rows for cell in row.cells)
    return "," if with_commas else "." if has_points else ",."


def _is_data(row: Row, last: Row) -> bool:
    """Titles and headers hold no numbers. A full row of failed numbers is data all the same."""
    filled = [cell for cell in row.cells if cell]
    full = row.width >= last.width
    # pandas' own numbering, with a column that was added by name.
    if len(filled) > 2 and _counts(filled[:-1]) and _NOT_DATA_HEADING.fullmatch(filled[-1]):
        return False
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
    if len(cells) == 1:
        # With no other row to compare, only a plain word is surely not a number gone wrong.
        return bool(re.fullmatch(r"(?!e\Z)[^\W\d][\w \[\]-]*:?", cells[0])) and _is_name(cells[0])
    return any(map(_is_name, cells)) and not any(map(is_number, cells))


def _is_text(heading: str, body: list[Row], column: int) -> bool:
    cells = (row.at(column) for row in body)
    if _TEXT_HEADING.fullmatch(heading):
        return any(map(_is_name, cells))
    return len(body) > 1 and all(_is_name(cell) and cell[0].isalpha() for cell in cells)


def _are_whole(body: list[Row], column: int) -> bool:
    return all(re.fullmatch("[0-9]+", row.at(column)) for row in body)


def _have_decimals(body: list[Row], columns: Sequence[int]) -> bool:
    return all(re.search("[.,]|[0-9]e|inf", row.at(n)) for row in body for n in columns)


def _counts(cells: list[str]) -> bool:
    """In order, from 0 or from 1."""
    return any(cells == [str(n + first) for n in range(len(cells))] for first in (0, 1) if cells)
