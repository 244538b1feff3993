"""Tables in pasted text: Markdown, a spreadsheet's cells, and what pandas and R print."""

import re
from itertools import takewhile

from softmax_cli.errors import InputError
from softmax_cli.reading import table
from softmax_cli.reading.readings import Reading, float_type
from softmax_cli.reading.table import Row
from softmax_cli.reading.tables.frames import Frame, find_frames, is_an_index
from softmax_cli.reading.tables.numbers import framed, reading_of, with_warning
from softmax_cli.reading.text.formula import is_number

_SERIES_FOOTER = re.compile(r"(?:Name: .*, )?dtype: \w+")
# A lone dash is a value that is missing, and no ruled line.
_NO_CELLS = re.compile(
    r"|```\w*|\[\d+ rows x \d+ columns\]|[-:|+= ]{3,}|(?:[A-Z]\w+: .*, )?dtype: \w+"
)
_INDEX_NAME = re.compile(r"[^\W\d][\w.]*")
_R_POSITION = re.compile(r"\[(?:,(\d+)|(\d+),)\]")


def printed_table(text: str) -> list[Reading]:
    """Its readings, or none if the text is not such a table."""
    lines = list(enumerate(text.split("\n"), 1))
    is_series = any(_SERIES_FOOTER.fullmatch(line.strip()) for _, line in lines)
    lines = [(number, line) for number, line in lines if not _NO_CELLS.fullmatch(line.strip())]
    if is_series:
        return [each._replace(stored_as=float_type(text)) for each in _series(lines)]
    is_markdown = all("|" in line for _, line in lines)
    if is_markdown:
        rows = [Row(number, _between_bars(line)) for number, line in lines]
    elif all("\t" in line for _, line in lines):
        rows = [Row(number, [*map(str.strip, line.split("\t"))]) for number, line in lines]
    else:
        rows = _spaced_rows(lines)
    if len({len(row.cells) for row in rows}) != 1:
        return []
    try:
        frames = find_frames(rows[: table.HEAD], "\t" if is_markdown or "\t" in text else " ")
        readings = [framed(frame, rows)._replace(stored_as=float_type(text)) for frame in frames]
    except InputError:
        if is_markdown:
            raise
        return []
    # A line above the header would be passed over unread.
    return readings if frames[-1].first_line in [row.line for row in rows[:2]] else []


def bare_rows(text: str, reading: Reading, commented: str, *, is_saved: bool) -> list[Reading]:
    """Rows of numbers with no brackets. One a line, they may have a header or an index.

    Outside a saved file a comment makes no names. It only gives the order of those that are known.
    """
    head = table.head_of(table.lines_of(text))
    last = next((line for line in reversed(head) if line.strip()), "")
    delimiter = "\t" if "\t" in last else "," if "," in last else None
    rows = [
        Row(number, [*map(str.strip, line.split(delimiter))])
        for number, line in enumerate(head, 1)
        if line.strip()
    ]
    is_table = (
        bool(rows)
        and all(len(row.cells) == reading.array.shape[1] for row in rows)
        and ";" not in text
    )
    if not is_table or not all(is_number(row.cells[0]) for row in rows):
        return with_warning([reading], text)
    readings = []
    headed = table.under_comment(rows, table.head_of(table.lines_of(commented)))
    comment = () if is_saved or headed is rows else tuple(headed[0].cells)
    for frame in find_frames(headed if is_saved else rows, delimiter or " "):
        body = reading.array[sum(row.line < frame.first_line for row in rows) :]
        names = () if frame.name_column is None else tuple(f"{n:g}" for n in body[:, 0])
        array = body if len(frame.columns) == frame.width else body[:, frame.columns]
        readings.append(reading_of(frame, array, names)._replace(caption=comment))
    return with_warning(readings, text)


def _between_bars(line: str) -> list[str]:
    cells = line.strip().removeprefix("|").removesuffix("|").split("|")
    return [cell.strip().strip("*`$") for cell in cells]


def _series(lines: list[tuple[int, str]]) -> list[Reading]:
    """Whatever stands before a line's last number is its name."""
    rows = [Row(number, line.strip().rsplit(maxsplit=1)) for number, line in lines]
    # The index may have a name, on a line of its own.
    rows = rows[1:] if rows and _names_the_index(rows[0]) else rows
    if not rows or not all(is_number(row.at(1)) and row.at(0)[-1] != "=" for row in rows):
        return []
    return [framed(Frame(rows[0].line, [1], 2, [], ".", name_column=0), rows)]


def _names_the_index(row: Row) -> bool:
    return bool(_INDEX_NAME.fullmatch(" ".join(row.cells))) and not is_number(row.at(0))


def _spaced_rows(lines: list[tuple[int, str]]) -> list[Row]:
    """Cells with spaces between them. A header has no cell above the rows' names."""
    blocks: list[list[Row]] = []
    indents = [len(line) - len(line.lstrip()) for _, line in lines]
    for (number, line), indent in zip(lines, indents, strict=True):
        cells = _spaced_cells(line)
        if not blocks or (len(blocks[-1]) > 1 and indent > 1 and min(indents) < indents[0] - 1):
            heads = _R_POSITION.sub(_from_zero, line).rstrip(" \\").split()
            is_header = indent or not any(map(is_number, heads))
            blocks.append([Row(number, heads if is_header else cells)])
        else:
            blocks[-1].append(Row(number, cells))
    is_indented = bool(indents) and indents[0] > min(indents)
    return _side_by_side([_with_its_corner(block, is_indented=is_indented) for block in blocks])


def _with_its_corner(block: list[Row], *, is_indented: bool) -> list[Row]:
    """A first line with one cell too few is a header only if more than its length says so."""
    header, *body = block
    body = body[1:] if body[1:] and _names_the_index(body[0]) else body
    if not body or len(header.cells) != len(body[0].cells) - 1:
        return block
    is_numbering = header.cells == [str(n) for n in range(len(header.cells))]
    has_names = is_numbering or not any(map(is_number, header.cells))
    are_rows_named = not is_number(body[0].at(0)) or is_an_index(body)
    if is_indented or (has_names and are_rows_named):
        return [header._replace(cells=["", *header.cells]), *body]
    return block


def _from_zero(position: re.Match[str]) -> str:
    """R's [,1] is a position, where a name that counts from 1 would become a label."""
    return f"position{int(position[1] or position[2]) - 1}"


def _spaced_cells(line: str) -> list[str]:
    """The words before the first number are one name, as in "golden retriever"."""
    words = _R_POSITION.sub(_from_zero, line).split()
    name = list(takewhile(_may_be_in_a_name, words[:-1]))
    return [" ".join(name), *words[len(name) :]] if name else words


def _may_be_in_a_name(word: str) -> bool:
    """The dash of "cat - 2" may be a sign, and "2," is a number in a list."""
    return word not in ("-", "=") and not is_number(word.strip(",;[]"))


def _side_by_side(blocks: list[list[Row]]) -> list[Row]:
    """A wide table is printed as several blocks, each with the rows' names again."""
    names = [[row.at(0) for row in block] for block in blocks]
    if not blocks or any(each != names[0] for each in names):
        return []
    return [
        Row(first.line, first.cells + [cell for row in others for cell in row.cells[1:]])
        for first, *others in zip(*blocks, strict=True)
    ]
