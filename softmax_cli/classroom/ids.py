"""A student's id, as a sheet or a roster has it."""

import re
import unicodedata

from softmax_cli.classroom.spreadsheet import NEVER_WORKED
from softmax_cli.text import quoted

# Blank, a dash, or what a form writes for nobody.
NO_ID = re.compile(r"(?i)[\W_]*|\s*(#?n/a|anonymous)\s*")
_ROUNDED = re.compile(r"(?i)\s*\d([.,]\d+)?e\+\d+\s*")


def same_id(text: str) -> str:
    """Ids match in any case, without the spaces around them."""
    return unicodedata.normalize("NFC", text.strip().casefold())


def fault_in(id: str) -> str:
    """Why it names nobody, or nothing if it may name somebody."""
    if NO_ID.fullmatch(id):
        return f"{quoted(id.strip())} is no id." if id.strip() else "the id is blank."
    if _ROUNDED.fullmatch(id):
        return f"a spreadsheet has rounded the id to {id.strip()}. Export it again, as text."
    if id.endswith(NEVER_WORKED):
        return "the id is a formula with no saved value. Open the workbook, and save it again."
    return ""
