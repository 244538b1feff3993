"""The habits of course systems' gradebooks, as data."""

import re

_NAME, _MOST = r"(?P<name>.*\S) *+", r"(?P<most>\d++(?:[.,]\d++)*+)"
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
# A column that the system works out itself: Canvas's, Blackboard's and Moodle's.
WORKED_OUT = re.compile(r"(?i)\(read only\)|\[Total Pts: up to |\A\s*(course|category) total\b")
# These are compared in lower case.
ROW_OF_MAXIMA = "points possible"  # Canvas
COLUMN_OF_MAXIMA = "maximum grade"  # Moodle
LAST_COLUMN = "end-of-line indicator"  # Brightspace
AWAITS_A_MARK = ("", "-", "–", "—", "needs grading")  # Moodle's dash, and Blackboard's words
