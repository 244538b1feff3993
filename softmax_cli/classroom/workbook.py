"""An .xlsx workbook's sheets as rows of text."""

import datetime
import io
import warnings
import zipfile
from typing import Any

import openpyxl

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.reading.tables.table import Row

# A stray cell in the last column makes every row 16,384 wide, however small the file.
_MOST_CELLS = 10_000_000


def workbook_sheets(data: bytes) -> dict[str, list[Row]]:
    """Each sheet that is not hidden. A formula counts as the value that was saved with it."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.WORKBOOK_BYTES:
            raise _too_large()
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            return {s.title: _rows(s) for s in workbook if s.sheet_state == "visible"}
    except (InputError, MemoryError):
        raise
    # A damaged workbook fails in many ways, in the zip, the XML or the library.
    except Exception:
        raise InputError("it is not a whole .xlsx workbook. Save it as .xlsx or as CSV.") from None


def _rows(sheet: Any) -> list[Row]:
    # Some exporters state a wrong size, which would cut the rows short.
    sheet.reset_dimensions()
    rows, cells = [], 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells += len(values) + 1
        if cells > _MOST_CELLS:
            raise _too_large()
        row = Row(line, [*map(_text, values)])
        if row.width:
            rows.append(Row(line, row.cells[: row.width]))
    return rows


def _text(value: Any) -> str:
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits.
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _too_large() -> InputError:
    limit = limits.WORKBOOK_BYTES // 10**6
    return InputError(f"unpacked, it is over the limit of {limit} MB. Save the one sheet as CSV.")
