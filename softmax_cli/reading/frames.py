"""A table's numbers, and where they stand among its titles, headers, row names and notes.

Numbers are data. How they look may raise a second reading, and the shapes then choose.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, floats
from softmax_cli.reading import table
from softmax_cli.reading.axis_names import counting
from softmax_cli.reading.long_text import LONG, plain_lines, plain_row
from softmax_cli.reading.number import is_number, read_number
from softmax_cli.reading.pasted import may_be_thousands, may_have_decimal_commas
from softmax_cli.reading.readings import WITH_DECIMAL_COMMAS, Ambiguity, Names, Reading
from softmax_cli.reading.table import Row
from softmax_cli.text import counted, quoted

# Text that stands for a number, however badly, and so is never a name.
_FAILED_NUMBER = re.compile(
    r"(?i)n/?a|nan|null|none|true|false|err(or)?(:\d+)?|#\S+[!?]|#n/a|[-–—?.#…]+|=.*|.*=\W*\d*"
    r"|\W*[\d.,]+e?\W*|.*\d[.,]\d.*|(?-i:[OlI]?[.,]\d+|[-+]?\d[\dOlI]*)|-?\d*(pi|π)(/\d+)?"
    r"|.*(log|ln|exp|sqrt|sin|cos|tanh?|sigmoid|frac)\W*\d.*|.*\d\W*[-+*/^]\W*\d\W*|[-+−].*"
    r"|.*[¼-¾⅐-⅞].*|\W*[⁰¹²³⁴-⁹]+\W*"
)
# As in T = 2, which means something to whoever wrote it.
_NAMES_A_NUMBER = re.compile(r".*=\W*\d.*|\W*\w+ *: *[-+]?[\d.]+\W*")
_INDEX_HEADING = re.compile(r"(?i)|index|unnamed: 0")
ID_HEADING = re.compile(r"(?i:(.*[_ .-])?id)|.*[a-z]I[dD]")
_NOT_DATA_HEADING = re.compile(
    rf"{ID_HEADING.pattern}|(?i:(.*[_ ])?(target|label|class|index|idx))"
)
_TEXT_HEADING = re.compile(r"(?i).*name|text|label|class|id|target|notes?|comments?")
# 0, 1 is too common as data to be taken for pandas' numbering.
_LONG_COUNT = 3
# With fewer rows than this, a column of whole numbers or a row that counts is likely chance.
_ROWS_FOR_A_PATTERN = 3
# Unless its header says what it is.
_COUNTER_HEADING = re.compile(
    r"(?i)y|y_?true|epochs?|steps?|iter(ation)?s?|batch|fold|run|seed|trial|sample|row|n|no\.?|#"
)
# Each ambiguous column doubles the readings. Past this many, they go or stay together.
_AMBIGUITIES_APART = 3
_TOTAL = re.compile(r"(?i)(grand |sub)?totals?")
# These may be classes too, as in poor, average and good.
SUMMARY = re.compile(r"(?i)sum|mean|average")
# A summary row is rounded, as the rows above it are.
_ROUNDED_BY = 0.01


class Frame(NamedTuple):
    first_line: int
    columns: Sequence[int]
    width: int
    header: list[str]
    # The decimal marks that a cell may use.
    marks: str
    name_column: int | None = None
    ambiguities: tuple[Ambiguity, ...] = ()

    @property
    def column_names(self) -> Names:
        return tuple(Row(0, self.header).at(n) for n in self.columns) if self.header else ()


def find_frames(rows: list[Row], delimiter: str, *, is_saved: bool = False) -> list[Frame]:
    """Each way to read the table. With several, the last takes the most as data."""
    top = next((n for n, row in enumerate(rows) if _is_data(row, rows[-1])), None)
    if top is None:
        raise InputError("it holds no numbers.")
    # Under a full header, any other row of words is a bad row, and not a title or a second header.
    top = next((n + 1 for n in range(top) if _is_full(rows[n], rows[-1])), top)
    header = rows[top - 1].cells if top and _is_a_header(rows[top - 1], rows[-1]) else []
    for title in rows[: top - bool(header)]:
        if said := next(filter(_NAMES_A_NUMBER.fullmatch, title.cells), None):
            raise InputError(
                f"line {title.line}, {quoted(said)}, is no title, and only the table is read. "
                "Give it as a key or a flag, or put # and a space before it."
            )
    body, marks = rows[top:], _decimal_marks(rows, delimiter)
    first, below = body[0].cells[: body[0].width], body[1:]
    as_data = list(_frames(header, body, marks, is_saved))
    if header or not below:
        return as_data
    if _cannot_be_data(first, below):
        return list(_frames(first, below, marks, is_saved))
    numbering = first[_is_name(first[0]) :]
    decimals = _have_decimals(below, range(len(first) - len(numbering), len(first)))
    if not _counts(numbering, 0) and not (_counts(numbering, 1) and len(first) >= _LONG_COUNT):
        return as_data
    is_pandas = is_saved and decimals and _is_pandas_numbering(numbering)
    is_faint = not is_pandas and len(body) < _ROWS_FOR_A_PATTERN
    what = f"its first row, {quoted(delimiter.join(first))},"
    ambiguity = Ambiguity(what, is_pandas, is_faint=is_faint)
    as_header = _frames(first, below, marks, is_saved) if decimals or numbering[0] == "0" else ()
    return [
        *(frame._replace(ambiguities=(ambiguity, *frame.ambiguities)) for frame in as_header),
        *as_data,
    ]


def _cannot_be_data(first: list[str], below: list[Row]) -> bool:
    """Whether a first row with numbers in it has a header's corner, or a column added by name."""
    corner, index = first[0], _column(below, 0)
    if not corner and (counting(index) or _has_names(index)):
        return True
    has_corner = not is_number(corner) and _are_integers(index) and _counts(first[1:], 0)
    return has_corner or bool(_counts(first[:-1], 0) and _NOT_DATA_HEADING.fullmatch(first[-1]))


def _frames(header: list[str], body: list[Row], marks: str, is_saved: bool) -> Iterator[Frame]:
    heads = Row(0, header)
    width = max(heads.width, Counter(row.width for row in body).most_common(1)[0][0])
    used = (n for n in range(width) if any(row.at(n) for row in (heads, *body)))
    start = next(used, 0) if header or len(body) > 1 else 0
    first = _column(body, start)
    is_index = bool(header and _INDEX_HEADING.fullmatch(heads.at(start))) and _are_integers(first)
    is_named = start < width - 1 and (is_index or _has_names(first))
    columns = list(range(start + is_named, width))
    if header:
        columns = [n for n in columns if not _is_text(heads.at(n), body, n)] or columns
        if bare := [n for n in columns if not heads.at(n)]:
            raise InputError(
                f"its header, {quoted(', '.join(header))}, has no name for column {bare[0] + 1}. "
                "Name each column, or delete that line."
            )
        ambiguities = ambiguous_columns({n: (heads.at(n), _column(body, n)) for n in columns})
    else:
        ambiguities = {} if is_named else _ambiguous_index(body, columns, is_saved)
    for left_out in to_leave_out(ambiguities, len(columns)):
        kept = [n for n in columns if n not in left_out]
        names = start if is_named or start in left_out else None
        yield Frame(body[0].line, kept, width, header, marks, names, (*left_out.values(),))


def ambiguous_columns(columns: Mapping[int, tuple[str, list[str]]]) -> dict[int, Ambiguity]:
    """Of columns with their headings and cells, those that may be ids or targets."""
    has_decimals = any(any(map(_has_decimals, cells)) for _, cells in columns.values())
    ambiguities = {}
    for position, (n, (heading, cells)) in enumerate(columns.items()):
        filled = [cell for cell in cells if cell]
        ambiguity = Ambiguity(f"its column {quoted(heading)}", column=n)
        is_count = not position and len(cells) > 1 and (_counts(cells, 0) or _counts(cells, 1))
        if _NOT_DATA_HEADING.fullmatch(heading):
            if _are_integers([re.sub(r"[.,]0*\Z", "", cell) for cell in filled]):
                to_keep = "rename it, and write its numbers as in 1.0"
                ambiguities[n] = ambiguity._replace(to_keep=to_keep)
        elif filled and _are_integers(filled) and (has_decimals or is_count):
            is_few = len(cells) < _ROWS_FOR_A_PATTERN
            is_faint = is_few and not _COUNTER_HEADING.fullmatch(heading)
            ambiguities[n] = ambiguity._replace(is_faint=is_faint)
    return ambiguities


def to_leave_out(ambiguities: dict[int, Ambiguity], columns: int) -> Iterator[dict[int, Ambiguity]]:
    """Each choice of ambiguous columns, down to none."""
    is_few = len(ambiguities) <= _AMBIGUITIES_APART
    counts = range(len(ambiguities), -1, -1) if is_few else (len(ambiguities), 0)
    for count in counts:
        if count < columns or not count:
            yield from map(dict, combinations(ambiguities.items(), count))


def _ambiguous_index(body: list[Row], columns: list[int], is_saved: bool) -> dict[int, Ambiguity]:
    first, *others = columns
    cells = _column(body, first)
    if len(cells) < 2 or not (_are_integers(cells) and counting(cells)):
        return {}
    has_decimals = any(_has_decimals(row.at(n)) for row in body for n in others)
    if not has_decimals and not _is_pandas_numbering(cells):
        return {}
    is_pandas = is_saved and _is_pandas_numbering(cells) and _have_decimals(body, others)
    is_faint = len(cells) < _ROWS_FOR_A_PATTERN and cells != sorted(cells)
    what = f"its first column, {quoted(','.join(cells))},"
    return {first: Ambiguity(what, is_pandas, is_faint=is_faint)}


def _decimal_marks(rows: list[Row], delimiter: str) -> str:
    if delimiter not in "\t;":
        return "."
    with_commas = [cell for row in rows for cell in row.cells if "," in cell and is_number(cell)]
    if with_commas and delimiter == "\t" and may_be_thousands(with_commas):
        raise InputError(
            f"the comma in {quoted(with_commas[0])} can be read two ways. Write decimals with a "
            "point, and leave out thousands separators.",
            is_about_commas=True,
        )
    has_points = any("." in cell and is_number(cell) for row in rows for cell in row.cells)
    return "," if with_commas else "." if has_points else ",."


def _is_data(row: Row, last: Row) -> bool:
    """Titles and headers hold no numbers. A full row of failed numbers is data all the same."""
    filled, is_full = [cell for cell in row.cells if cell], row.width >= last.width
    if any(map(is_number, filled)):
        return is_full or not _is_a_detail(filled)
    return is_full and not any(map(_is_name, filled))


def _is_a_detail(filled: list[str]) -> bool:
    """Of the export, as "Rows:,3" is."""
    return len(filled) == 2 and filled[0].endswith(":")


def _is_a_header(row: Row, last: Row) -> bool:
    """Whether it fits or not."""
    filled = [cell for cell in row.cells if cell]
    return _is_full(row, last) or (len(filled) > 1 and not _is_a_detail(filled))


def _is_full(row: Row, last: Row) -> bool:
    return row.width == last.width > 1 and all(row.cells[1 : row.width])


def _column(body: list[Row], column: int) -> list[str]:
    return [row.at(column) for row in body]


def _is_name(cell: str) -> bool:
    return bool(cell) and not is_number(cell) and not _FAILED_NUMBER.fullmatch(cell[:60])


def _has_names(cells: list[str]) -> bool:
    if len(cells) == 1:
        # With no other row to compare, only a plain word is surely not a number gone wrong.
        return bool(re.fullmatch(r"(?!e\Z)[^\W\d][\w \[\]-]*:?", cells[0])) and _is_name(cells[0])
    return any(map(_is_name, cells)) and not any(is_number(cell.rstrip(",;")) for cell in cells)


def _is_text(heading: str, body: list[Row], column: int) -> bool:
    cells = (row.at(column) for row in body)
    if _TEXT_HEADING.fullmatch(heading):
        return any(map(_is_name, cells))
    return len(body) > 1 and all(_is_name(cell) and cell[0].isalpha() for cell in cells)


def _are_integers(cells: list[str]) -> bool:
    """As an id or a target is. Two classes are sometimes 1 and -1."""
    return all(re.fullmatch("[0-9]+|-1", cell) for cell in cells)


def _has_decimals(cell: str) -> bool:
    return bool(re.search("[.,]|[0-9]e|inf", cell))


def _have_decimals(body: list[Row], columns: Sequence[int]) -> bool:
    return all(_has_decimals(row.at(n)) for row in body for n in columns)


def _counts(cells: list[str], first: int) -> bool:
    return bool(cells) and all(cell == str(n) for n, cell in enumerate(cells, first))


def is_an_index(body: list[Row]) -> bool:
    """Whether the first column counts the rows, beside numbers that are plainly of another kind."""
    first = _column(body, 0)
    counts = len(first) > 1 and (_counts(first, 0) or _counts(first, 1))
    return counts and _have_decimals(body, range(1, body[0].width))


def _is_pandas_numbering(cells: list[str]) -> bool:
    return len(cells) >= _LONG_COUNT and _counts(cells, 0)


def read_csv(text: str, *, keeps_digits: bool) -> list[Reading]:
    head = table.head_of(table.lines_of(text))
    delimiter = table.find_delimiter(head)
    readings = []
    top = table.under_comment(list(table.number_rows(head, delimiter)), head)
    for frame in find_frames(top, delimiter, is_saved=True):
        reading = None
        if len(text) >= LONG and not keeps_digits:
            rows = _rows(text, delimiter)
            reading = _all_plain(frame, text, delimiter) or _in_floats(frame, rows)
        readings.append(reading or framed(frame, _rows(text, delimiter)))
    return with_warning(readings, text)


def _rows(text: str, delimiter: str) -> Iterable[Row]:
    return table.number_rows(table.lines_of(text), delimiter)


def framed(frame: Frame, rows: Iterable[Row]) -> Reading:
    body = [row for row in rows if row.line >= frame.first_line]
    names = [row.at(frame.name_column) for row in body] if frame.name_column is not None else []
    return reading_of(frame, np.array([numbers_in(frame, row) for row in body]), names)


def reading_of(frame: Frame, array: Array, row_names: Iterable[str]) -> Reading:
    names = tuple(row_names)
    for n, name in enumerate(names):
        if SUMMARY.fullmatch(name) and _sums_up(floats(array), n):
            raise InputError(f"the row {quoted(name)} is a row of totals, not data. Delete it.")
    ambiguous = (ambiguity.column for ambiguity in frame.ambiguities)
    accounted_for = {*frame.columns, frame.name_column, *ambiguous}
    of_text = (
        Ambiguity(f"its column {quoted(heading)}", column=n)
        for n, heading in enumerate(frame.header)
        if heading and n not in accounted_for
    )
    return Reading(array, names, frame.column_names, ambiguities=(*frame.ambiguities, *of_text))


def _sums_up(rows: Array, n: int) -> bool:
    """It is the last, or is the sum or the mean of those above it."""
    if n < 2 or n == len(rows) - 1:
        return n == len(rows) - 1
    with np.errstate(all="ignore"):
        summaries = rows[:n].sum(axis=0), rows[:n].mean(axis=0)
        return any(np.allclose(rows[n], each, _ROUNDED_BY, _ROUNDED_BY) for each in summaries)


def with_warning(readings: list[Reading], text: str) -> list[Reading]:
    """Two bare columns may be one vector: with decimal commas, or beside its index."""
    *others, last = readings
    if last.array.shape[1] != 2 or last.columns or last.rows:
        return readings
    index, values = last.array.T
    has_decimals = (floats(values) != np.round(floats(values))).any()
    if others and not has_decimals:
        # Whole numbers are as likely samples as an index, so it is for the shapes to choose.
        return readings
    why = ""
    if may_have_decimal_commas(text, len(last.array)):
        why = WITH_DECIMAL_COMMAS
    elif counting([str(n) for n in index]) and (len(index) > 2 or has_decimals):
        why = "beside its index. If so, leave the index out"
    return [*others, last._replace(may_be_vector=why)]


def _all_plain(frame: Frame, text: str, delimiter: str) -> Reading | None:
    """A table whose every cell below the header is a plain number needs no splitting into cells."""
    if len(frame.columns) < frame.width or (delimiter != "," and "," in text):
        return None
    lines = filter(str.strip, islice(table.lines_of(text), frame.first_line - 1, None))
    array = plain_lines(lines, delimiter)
    return None if array is None or array.shape[1] != frame.width else reading_of(frame, array, ())


def _in_floats(frame: Frame, rows: Iterable[Row]) -> Reading | None:
    """None where the digits typed may matter after all."""
    numbers, names = bytearray(), []
    for row in (row for row in rows if row.line >= frame.first_line):
        values = plain_numbers_in(frame, row)
        if values is None:
            exact = np.array(numbers_in(frame, row))
            values = floats(exact)
            if ((values == 0) & (exact != 0)).any():
                return None
        numbers += values.tobytes()
        if frame.name_column is not None:
            names.append(row.at(frame.name_column))
    array = np.frombuffer(numbers).reshape(-1, len(frame.columns))
    return reading_of(frame, array, names) if array.size > limits.EXACT_PRODUCTS else None


def plain_numbers_in(frame: Frame, row: Row) -> Array | None:
    """The row by a library's parser, unless it has anything out of the ordinary."""
    refuse_misfit(frame, row)
    if len(row.cells) <= max(frame.columns):
        return None
    cells = [row.cells[n] for n in frame.columns]
    text = ",".join(cells)
    if "." not in frame.marks:
        text = "" if "." in text else ";".join(cells).replace(",", ".").replace(";", ",")
    values = plain_row(text)
    return values if values is not None and len(values) == len(cells) else None


def numbers_in(frame: Frame, row: Row) -> list[Decimal]:
    refuse_misfit(frame, row)
    try:
        return [_cell(frame, row, column) for column in frame.columns]
    except InputError as error:
        if len(frame.columns) == 1 or any(map(is_number, row.cells)):
            raise
        hint = "The line holds no numbers: delete it if it is a note or a row of units."
        raise InputError(f"{error}\n{hint}", is_about_commas=error.is_about_commas) from None


def refuse_misfit(frame: Frame, row: Row) -> None:
    if len(row.cells) > frame.width and row.width > frame.width:
        raise InputError(
            f"line {row.line} has {counted(row.width, 'cell')}, but the table has "
            f"{frame.width}. Give every row the same length."
        )
    if frame.name_column is not None and _TOTAL.fullmatch(row.at(frame.name_column)):
        raise InputError(f"line {row.line} is a row of totals, not data. Delete it.")


def _cell(frame: Frame, row: Row, column: int) -> Decimal:
    text = row.at(column)
    try:
        if "." in text and "." not in frame.marks:
            raise InputError(
                f"{quoted(text)} has a point where other cells have a decimal comma. "
                "Use one decimal mark, and no thousands separators.",
                is_about_commas=True,
            )
        return read_number(text, decimal_comma="," in frame.marks)
    except InputError as error:
        name = f"{_column_letters(column)}{row.line}"
        said = f"cell {name} (row {row.line}, column {column + 1}): {error}"
        raise InputError(said, is_about_commas=error.is_about_commas) from None


def _column_letters(column: int) -> str:
    return (_column_letters(column // 26 - 1) if column >= 26 else "") + chr(65 + column % 26)
