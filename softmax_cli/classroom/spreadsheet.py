"""Cells on their way to a spreadsheet, where users' text must stay text."""

import csv
import io
import re
from collections.abc import Iterable
from decimal import Decimal

from softmax_cli.text import points

# It follows a workbook's formula that no spreadsheet has opened.
NEVER_WORKED = " (no saved value)"

_FORMULA = r"[-+=@＝＋－＠]"
_RUNS_AS_FORMULA = re.compile(rf"\s*{_FORMULA}|[\t\r]")
_PLAIN_NUMBER = re.compile(r" *[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?%? *")
# A spreadsheet that splits at another delimiter starts a cell here. Bare numbers do no harm.
_INNER_FORMULA = re.compile(
    rf"""([;,\t\r\n][ "]*+)(?={_FORMULA})(?![-+][\d.eE% \])+-]*+(?:[;,\t\r\n]|\Z))"""
)


def csv_text(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(_as_text, row) for row in rows)
    return text.getvalue()


def score_text(score: Decimal, delimiter: str) -> str:
    # Where semicolons separate, a spreadsheet would take 1.5 for a date.
    return points(score).replace(".", "," if delimiter == ";" else ".")


def _as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running what follows."""
    runs = _RUNS_AS_FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell)
    return ("'" if runs else "") + _INNER_FORMULA.sub(r"\1'", cell)
