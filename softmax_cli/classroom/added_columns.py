"""The columns that grading adds to a sheet, and takes out again when it is graded once more."""

import re
from collections.abc import Collection, Iterable

from softmax_cli.classroom.headings import split_number
from softmax_cli.classroom.sheet import Sheet
from softmax_cli.reading.parts import names_any_stage

RESULTS = ("result", "first_wrong", "mistake", "feedback")
SCORES = ("score", "max_score")
# One for each answer, after its name.
VERDICT = "_verdict"


def distinct(headings: Iterable[str]) -> list[str]:
    """A second "score" becomes "score (2)". The first of each keeps its name."""
    headings, names = list(headings), dict[str, str]()
    originals = {heading.strip() for heading in headings}
    for heading in headings:
        name, times = heading, 1
        while name.strip() in names or (times > 1 and name.strip() in originals):
            times += 1
            name = f"{heading.strip()} ({times})".strip()
        names[name.strip()] = name
    return list(names.values())


def without_earlier_marks(sheet: Sheet, formulas: Collection[str]) -> Sheet:
    """They are known by first_wrong, with others of ours after it, however they were edited."""
    header = [re.sub(r" \(\d+\)\Z", "", cell.strip()) for cell in sheet.header]
    if RESULTS[1] not in header:
        return sheet
    anchor = max(n for n, name in enumerate(header) if name == RESULTS[1])
    later = list(enumerate(header))[max(anchor - 1, 0) :]
    verdicts = [n for n, name in later if _is_a_verdict(name, formulas)]
    results = {name: n for n, name in reversed(later) if name in RESULTS} | {RESULTS[1]: anchor}
    # A teacher may have a score too. Ours is the last before the verdicts.
    scores = {
        name: n for n, name in later if name in SCORES and anchor < n < min(verdicts, default=0)
    }
    added = {*results.values(), *scores.values(), *verdicts}

    def kept(cells: list[str]) -> list[str]:
        return [cell for n, cell in enumerate(cells) if n not in added]

    rows = [row._replace(cells=kept(row.cells)) for row in sheet.rows]
    absent = {row.line for row in sheet.rows if row.at(results.get("result", anchor)) == "absent"}
    ungraded = sheet._replace(header=kept(sheet.header), rows=rows, absent=absent)
    return ungraded if max(added) > anchor else sheet


def _is_a_verdict(heading: str, formulas: Collection[str]) -> bool:
    name = split_number(heading)[1].removesuffix(VERDICT).partition("[")[0]
    return heading.endswith(VERDICT) and (name in formulas or names_any_stage(name))
