"""Cells on their way to a spreadsheet, where users' text must stay text."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal

from softmax_cli.text import points

# It follows a workbook's formula that no spreadsheet has opened.
NEVER_WORKED = " (no saved value)"
NEEDS_OPENING = "a formula with no saved value. Open the workbook in a spreadsheet, and save it."
_FORMULA = r"[-+=@＝＋－＠]"
_RUNS_AS_FORMULA = re.compile(rf"\s*{_FORMULA}|[\t\r]")
# A number, or the lone dash that a gradebook has for no mark.
_HARMLESS = re.compile(r" *+([-+]?(\d++[.,]?\d*+|[.,]\d++)([eE][-+]?\d++)?%?|-) *+")
# A spreadsheet that splits at another delimiter starts a cell here. Bare numbers do no harm.
_INNER_FORMULA = re.compile(
    rf"""([;,\t\r\n][ "]*+)(?={_FORMULA})(?![-+][\d.eE% \])+-]*+(?:[;,\t\r\n]|\Z))"""
)
_GUARD = re.compile(r"""(^|[;,\t\n][ "]*)'(?=\s*[-+=@])""")


class Spanned(str):
    """An empty cell that the one to its left is merged across."""

    __slots__ = ()


def csv_text(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def score_text(score: Decimal, mark: str) -> str:
    return points(score).replace(".", mark)


def unguarded(cell: str) -> str:
    """Less the apostrophes that a spreadsheet, or this program, has put before formulas."""
    return _GUARD.sub(r"\1", cell)


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows."""
    runs = _RUNS_AS_FORMULA.match(cell) and not _HARMLESS.fullmatch(cell)
    return ("'" if runs else "") + _INNER_FORMULA.sub(r"\1'", cell)
