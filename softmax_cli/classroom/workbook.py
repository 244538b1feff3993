"""An .xlsx workbook's sheets as rows of text."""

import datetime
import io
import re
import warnings
import zipfile
from bisect import bisect_right
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from softmax_cli import limits
from softmax_cli.classroom.spreadsheet import NEVER_WORKED, Spanned
from softmax_cli.errors import InputError
from softmax_cli.reading.table import Row

# A number format for ids, such as 000-00-0000 or "S"00000. What follows a _ is only spacing.
_PIECE = re.compile(r'[0 -]|"[^"]*"|[\\_].')
_PADS = re.compile(rf'(?=[^"]*("[^"]*"[^"]*)*00)({_PIECE.pattern})+')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z0-9:]+)"')


def workbook_sheets(data: bytes) -> dict[str, list[Row]]:
    """Each sheet that is not hidden, with its stored values and all its rows."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise _too_large()
            saved, typed = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=is_saved)
                for is_saved in (True, False)
            )
            visible: list[Any] = [sheet for sheet in saved if sheet.sheet_state == "visible"]
            # Only a sheet that is loaded whole lists its merged cells, and that may take gigabytes.
            return {
                sheet.title: _merged(
                    _rows(sheet, typed[sheet.title]), archive.read(sheet._worksheet_path)
                )
                for sheet in visible
            }
    except (InputError, MemoryError):
        raise
    # A damaged workbook fails in many ways, in the zip, the XML or the library.
    except Exception:
        raise InputError("it is not a whole .xlsx workbook. Save it as .xlsx or as CSV.") from None


def _rows(saved: Any, typed: Any) -> dict[int, list[str]]:
    """By line. The same sheet comes with its saved values, and with its formulas."""
    # Some exporters state a wrong size, which would cut the rows short.
    saved.reset_dimensions()
    typed.reset_dimensions()
    rows, count = {}, 0
    for line, (cells, formulas) in enumerate(zip(saved.rows, typed.rows, strict=True), 1):
        count += len(cells) + 1
        if count > limits.WORKBOOK_CELLS:
            raise _too_large()
        row = Row(line, [*map(_text, cells, formulas)])
        if row.width:
            rows[line] = row.cells[: row.width]
    return rows


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        # A formula that gave empty text has a saved value, of the type "str".
        is_unsaved = formula.data_type == "f" and cell.data_type != "str"
        return (
            f"{getattr(formula.value, 'text', formula.value)}{NEVER_WORKED}" if is_unsaved else ""
        )
    if type(value) is int and value >= 0 and _PADS.fullmatch(cell.number_format or ""):
        return _padded(value, cell.number_format)
    if isinstance(value, float):
        # A spreadsheet keeps 15 digits.
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(unescape(str(value))).replace("\r\n", "\n")


def _padded(number: int, format: str) -> str:
    """Each 0 takes a digit, from the right, and the first takes all that are left."""
    pieces = _PIECE.findall(format)
    places = [n for n, piece in enumerate(pieces) if piece == "0"]
    digits = str(number).zfill(len(places))
    first = len(digits) - len(places) + 1
    filled = dict(zip(places, [digits[:first], *digits[first:]], strict=True))
    literals = ("" if piece[0] == "_" else piece.strip('"\\') for piece in pieces)
    return "".join(filled.get(n, literal) for n, literal in enumerate(literals))


def _merged(rows: dict[int, list[str]], xml: bytes) -> list[Row]:
    """A cell that is merged downwards belongs to each row beside it, as one student's id may."""
    lines, count = sorted(rows), 0
    for span in _MERGED.findall(xml):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(span.decode()))
        text = Row(top, rows.get(top, [])).at(left - 1)
        if not text:
            continue
        if right > left:
            rows[top] = [*rows[top][:left], *[Spanned()] * (right - left), *rows[top][right:]]
            count += right
        for line in lines[bisect_right(lines, top) : bisect_right(lines, bottom)]:
            rows[line] += [""] * (left - len(rows[line]))
            rows[line][left - 1] = text
            count += left
        if count > limits.WORKBOOK_CELLS:
            raise _too_large()
    return [Row(line, cells) for line, cells in rows.items()]


def _too_large() -> InputError:
    limit = limits.WORKBOOK_BYTES // 10**6
    return InputError(f"unpacked, it is over the limit of {limit} MB. Save the one sheet as CSV.")
