"""A student's id, as a sheet or a roster has it."""

import re
import unicodedata

from softmax_cli.classroom.spreadsheet import NEEDS_OPENING, NEVER_WORKED, unguarded
from softmax_cli.text import quoted

# Blank, a dash, what a form or a program writes for nobody, or the heading of a closing row.
NO_ID = re.compile(
    r"[\W_]*|\s*(NA|None|null|NULL|nan|NaN|#[A-Z/0]+[!?]"
    r"|(?i:#?n/a|anonymous|points possible|((overall|class|group) )?(average|mean|total):?))\s*"
)
_ROUNDED = re.compile(r"(?i)\s*\d([.,]\d+)?e\+\d+\s*")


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
