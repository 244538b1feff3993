"""A CSV or TSV file as rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from softmax_cli import limits
from softmax_cli.reading.text.number import is_number

DELIMITERS = "\t;,"
# The delimiter and the header are found in this many rows from the top.
HEAD = 100


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, less any empty ones at the end."""
        return next((n for n in range(len(self.cells), 0, -1) if self.cells[n - 1].strip()), 0)

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def lines_of(text: str) -> list[str]:
    return io.StringIO(text, newline="").readlines()


def split_rows(lines: Iterable[str], delimiter: str, is_spaced: bool = True) -> Iterator[Row]:
    """The rows that hold anything, with their cells as they came.

    `is_spaced` says that a space after a delimiter is only layout.
    """
    csv.field_size_limit(limits.TEXT_BYTES)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    line = 1
    for cells in reader:
        row = Row(line, cells)
        if row.width and not _is_decoration(row):
            yield row
        line = reader.line_num + 1


def _is_decoration(row: Row) -> bool:
    """Excel's sep= line, or a Markdown code fence."""
    return row.width == 1 and bool(re.fullmatch(r"sep=.?|```\w*", row.cells[0].strip()))


def number_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    # pandas writes a missing value in a single column as "", which is not an empty row.
    kept = (
        "nan" if line.strip() == '""' else "" if line.startswith("# ") else line for line in lines
    )
    return (
        Row(row.line, [cell.strip() for cell in row.cells]) for row in split_rows(kept, delimiter)
    )


def find_delimiter(head: list[str]) -> str:
    """The first of tab, semicolon, comma and space that splits most of the lines with digits."""
    bare = [re.sub(r'"[^"]*"', "0", line).strip(" \r\n") for line in head]
    lines = [line for line in bare if re.search("[0-9]", line)]
    for delimiter in DELIMITERS:
        if (
            2 * sum(delimiter in line for line in lines) >= len(lines) > 0
            and delimiter in lines[-1]
        ):
            return delimiter
    # numpy.savetxt separates with spaces unless it is told otherwise.
    return " " if lines and all(map(is_number, lines[-1].split())) and " " in lines[-1] else ","
