"""Cells of a spreadsheet: users' text must stay text in one, and an id must survive one."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from softmax_cli.text import points, quoted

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
# Blank, a dash, what a form or a program writes for nobody, or the heading of a closing row.
NO_ID = re.compile(
    r"[\W_]*|\s*(NA|None|null|NULL|nan|NaN|#[A-Z/0]+[!?]"
    r"|(?i:#?n/a|anonymous|points possible|((overall|class|group) )?(average|mean|total):?))\s*"
)
_ROUNDED = re.compile(r"(?i)\s*\d([.,]\d+)?e\+\d+\s*")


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


def caseless(text: str) -> str:
    """In any case, without the spaces around it. Students' numbers are drawn from their id so."""
    return unicodedata.normalize("NFC", unguarded(text.strip()).casefold())


def same_id(text: str) -> str:
    """Ids also match with or without the # that Brightspace puts in front."""
    return caseless(text).removeprefix("#")


def fault_in(id: str) -> str:
    """Why it names nobody, or nothing if it may name somebody."""
    if NO_ID.fullmatch(id):
        return f"{quoted(id.strip())} is no id." if id.strip() else "the id is blank."
    if _ROUNDED.fullmatch(id):
        return f"a spreadsheet has rounded the id to {id.strip()}. Export it again, as text."
    if id.endswith(NEVER_WORKED):
        return f"the id is {NEEDS_OPENING}"
    return ""
