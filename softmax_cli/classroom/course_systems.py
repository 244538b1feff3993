"""The habits of course systems' gradebooks, as data."""

import re

_NAME, _MOST = r"(?P<name>.*\S) *+", r"(?P<most>\d++(?:[.,]\d++)?)"
# What each puts around the name of a piece of work, in the header of its column.
HEADERS = {
    system: re.compile(pattern, re.I | re.S)
    for system, pattern in {
        "Canvas": rf"{_NAME}\((?=[^\s()]*\d)[^\s()]*+\)",
        "Blackboard": rf"{_NAME}\[Total Pts: (?:up to )?{_MOST}[^][]*+\] ?\|\d+",
        "Brightspace": rf"{_NAME} ?Points Grade <Numeric MaxPoints:{_MOST}[^<>]*+>",
        "Moodle": rf"[\w ]{{1,30}}: {_NAME}\(Real\)",
        "Moodle, a manual item": rf"{_NAME}\(Real\)",
    }.items()
}
# These are compared in lower case.
ROW_OF_MAXIMA = "points possible"  # Canvas
COLUMN_OF_MAXIMA = "maximum grade"  # Moodle
WORKED_OUT = "(read only)"  # Canvas, which drops such a column from an import
STAYS_LAST = "end-of-line indicator"  # Brightspace
AWAITS_A_MARK = ("", "-", "–", "—", "needs grading")  # Moodle's dash, and Blackboard's words
