"""A CSV or TSV file as rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from softmax_cli.errors import InputError
from softmax_cli.reading.number import is_number

DELIMITERS = "\t;,"
# The delimiter and the header are found in this many rows from the top.
HEAD = 100
# A wide table shows its frame in fewer rows.
_FEWEST_ROWS, _ENOUGH_TEXT = 6, 50_000


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, less any empty ones at the end."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def first(self, count: int) -> list[str]:
        """So many cells, with empty ones where the row ends early."""
        return [self.at(column) for column in range(count)]


def lines_of(text: str) -> Iterator[str]:
    """With their line ends. Bytes take a quarter of the memory that a StringIO would."""
    data = io.BytesIO(text.encode(errors="surrogatepass"))
    return io.TextIOWrapper(data, "utf-8", "surrogatepass", newline="")


def head_of(lines: Iterator[str]) -> list[str]:
    """Take the lines from the top that the delimiter and the header are found in."""
    head, size = [], 0
    for line in islice(lines, HEAD):
        head.append(line)
        size += len(line)
        if size > _ENOUGH_TEXT and sum(len(each) > len(line) / 2 for each in head) >= _FEWEST_ROWS:
            break
    return head


def split_rows(lines: Iterable[str], delimiter: str, is_spaced: bool = True) -> Iterator[Row]:
    """The rows that hold anything, with their cells as they came.

    `is_spaced` says that a space after a delimiter is only layout.
    """
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    line = 1
    try:
        for cells in reader:
            row = Row(line, cells)
            if row.width and not _is_decoration(row):
                yield row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line} cannot be split into cells: {error}.") from None


def _is_decoration(row: Row) -> bool:
    """Excel's sep= line, or a Markdown code fence."""
    return row.width == 1 and bool(re.fullmatch(r"sep=.?|```\w*", row.cells[0].strip()))


def number_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    # pandas writes a missing value in a single column as "", which is not an empty row.
    kept = (
        "nan" if line.strip() == '""' else "" if line.startswith("# ") else line for line in lines
    )
    return (Row(row.line, [*map(str.strip, row.cells)]) for row in split_rows(kept, delimiter))


def under_comment(rows: list[Row], head: Sequence[str]) -> list[Row]:
    """With the header that numpy's savetxt writes as a comment, if it names each column."""
    line = rows[0].line - 1 if rows else 0
    comment = re.fullmatch(r"# (.+)\s*", head[line - 1]) if line else None
    if not comment:
        return rows
    text = comment[1].strip()
    names = re.split(r"(?<!\s)\s*[,;\t]\s*" if re.search("[,;\t]", text) else " +", text)
    is_header = len(names) == rows[0].width and not any(map(is_number, names))
    return [Row(line, names), *rows] if is_header and any(map(is_number, rows[0].cells)) else rows


def find_delimiter(head: list[str]) -> str:
    """The first of tab, semicolon, comma and space that splits most of the lines with digits."""
    bare = [line.strip(" \r\n") for line in re.sub(r'"[^"]*"', "0", "".join(head)).splitlines()]
    lines = [line for line in bare if re.search("[0-9]", line)]
    for delimiter in DELIMITERS:
        splits_most = 2 * sum(delimiter in line for line in lines) >= len(lines) > 0
        if splits_most and delimiter in lines[-1]:
            return delimiter
    # numpy.savetxt separates with spaces unless it is told otherwise.
    return " " if lines and all(map(is_number, lines[-1].split())) and " " in lines[-1] else ","
