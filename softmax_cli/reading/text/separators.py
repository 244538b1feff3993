"""What the commas, spaces and line breaks between pasted numbers mean."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, NoReturn

from softmax_cli.reading.readings import Nested
from softmax_cli.reading.text.literal import LITERAL
from softmax_cli.reading.text.scanner import Scanner

_NUMPY_LINE_WIDTH = 75
_TAB_BETWEEN_CELLS = re.compile(r"[0-9%] *\t[ \t]*[-+0-9]")
_INNER_COMMA = re.compile(r"[0-9],[0-9]")
# 0,8 as a decimal, or 1,234.5 with thousands.
_ONE_NUMBER = re.compile(
    r"[-+]?(?:[0-9]+,[0-9]+(?:[eE][-+]?[0-9]+)?|[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]+)?"
    r"|[0-9]{1,3}(?:\.[0-9]{3})+,[0-9]+) ?%?"
)
# Alone in a list such as [1,2, 3], this is two numbers. 0,8 and 1,234 are still in doubt.
_SPACE_LEFT_OUT = re.compile(r"[-+]?[1-9][0-9]*,[0-9]{1,2}")
_GROUP_OF_THOUSANDS = re.compile(r"[-+]?[0-9]{1,3}[ \u00a0\u2009\u202f][0-9]{3}(?![0-9])")
_TWO_WAYS = "the commas can be read two ways"
_USE_POINTS = "Write decimals with a point, as in 0.8, and leave out thousands separators."


class Item(NamedTuple):
    gap_before: str
    value: Nested
    start: int
    end: int

    @property
    def is_number(self) -> bool:
        return not isinstance(self.value, list)


def uses_decimal_commas(scanner: Scanner) -> bool:
    """Commas are decimal commas only where tabs separate the cells."""
    comma = _INNER_COMMA.search(scanner.text)
    if not comma or not _TAB_BETWEEN_CELLS.search(scanner.text):
        return False
    if re.search(r"\.[0-9]|,[0-9]++,|,[^0-9]", scanner.text):
        _refuse_the_comma(scanner, comma.start() + 1)
    if may_be_thousands(re.findall(r"(?<![0-9])[0-9]++,[0-9]+(?:[eE])?", scanner.text)):
        _refuse_the_comma(scanner, comma.start() + 1)
    return True


def may_be_thousands(numbers: Sequence[str]) -> bool:
    """Whether none of these numbers with commas shows, as 0,5 or 1,25 would, what the comma is."""
    return all(re.fullmatch(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}", number) for number in numbers)


def may_have_decimal_commas(text: str, rows: int) -> bool:
    """Whether rows of two, as in `2,5; 1,5`, may each be one number."""
    has_rows_in_brackets = re.search(r"[])}][\s,;]*[\[({]", text)
    return not has_rows_in_brackets and len(re.findall(r"(?<![\d.])\d+,\d++(?!\.\d)", text)) == rows


def into_rows(
    scanner: Scanner, items: list[Item], last_gap: str, *, opener: str, inner: bool, matrix: bool
) -> list[list[Nested]]:
    _refuse_empty_entries(scanner, items, last_gap, bracketed=bool(opener))
    lines_are_rows = _lines_are_rows(scanner, items, opener, inner, matrix)
    rows = [[items[0]]]
    for item in items[1:]:
        gap = item.gap_before
        continued = bool(opener) and ("," in gap or "&" in gap)
        if ";" in gap or ("\n" in gap and lines_are_rows and not continued):
            rows.append([])
        rows[-1].append(item)
    for row in rows:
        if all(item.is_number for item in row):
            _refuse_ambiguous_commas(scanner, row, bracketed=bool(opener))
            _refuse_ambiguous_spaces(scanner, row)
    return [[item.value for item in row] for row in rows]


def _refuse_empty_entries(scanner: Scanner, items: list[Item], last: str, bracketed: bool) -> None:
    # Tabs only lay out a bracketed list, but two in a spreadsheet's row enclose an empty cell.
    doubled = re.compile(
        r"[,&;][^,&;]*[,&]|[;&][^,&;]*;" + ("" if bracketed else r"|^ *\t *\t[^\n]*\Z")
    )
    gaps = [("," + items[0].gap_before.replace(";", ","), items[0].start)]
    gaps += [(item.gap_before, item.start) for item in items[1:] if len(item.gap_before) > 1]
    empty = [at for gap, at in [*gaps, (last.replace("\t", ""), scanner.at)] if doubled.search(gap)]
    if not bracketed and _TAB_BETWEEN_CELLS.search(scanner.text):
        empty += [tab.end() for tab in re.finditer(r"(?m)^\t(?=[ \t]*\S)", scanner.text)]
    if empty:
        fix = "Fill it in, or take out the extra separator."
        scanner.fail("an entry is empty", fix, empty[0] - 1)


def _lines_are_rows(
    scanner: Scanner, items: list[Item], opener: str, inner: bool, matrix: bool
) -> bool:
    """numpy wraps a long row onto the next line, where MATLAB and spreadsheets start a new row."""
    if not opener:
        return True
    if inner or opener.startswith("\\begin") or not items[0].is_number:
        return False
    gaps = [item.gap_before for item in items[1:]]
    breaks = [index for index, gap in enumerate(gaps, 1) if "\n" in gap]
    if matrix or not breaks or any(mark in gap for gap in gaps for mark in ",;\t"):
        return True
    *full, last = [end - start for start, end in pairwise([0, *breaks, len(items)])]
    if len(set(full)) > 1 or last > full[0]:
        return True
    indented = all(gaps[index - 1].endswith(" ") for index in breaks)
    if last < full[0] and indented:
        return False
    # Even lines are rows, unless they are as wide as numpy makes them.
    width = items[full[0]].start - scanner.text.rfind("[", 0, items[0].start)
    return not (indented and width + width / full[0] > _NUMPY_LINE_WIDTH)


def _refuse_ambiguous_commas(scanner: Scanner, row: list[Item], *, bracketed: bool) -> None:
    """`0,8` is two numbers, but `0,8 0,2` and `0,05` may well be meant as decimals."""
    runs = [[row[0]]]
    for item in row[1:]:
        if item.gap_before != ",":
            runs.append([])
        elif re.fullmatch("0[0-9]", scanner.text[item.start : item.start + 2]):
            _refuse_the_comma(scanner, item.start - 1)
        runs[-1].append(item)
    ambiguous = [
        (run[0].end, found[0])
        for run in runs
        if len(run) > 1
        and (found := _ONE_NUMBER.fullmatch(scanner.text, run[0].start, run[-1].end))
    ]
    is_a_list = bracketed and all("," in item.gap_before for item in row[1:])
    if is_a_list and len(ambiguous) == 1 and _SPACE_LEFT_OUT.fullmatch(ambiguous[0][1]):
        return
    if ambiguous and len(runs) > 1:
        _refuse_the_comma(scanner, ambiguous[0][0])


def _refuse_ambiguous_spaces(scanner: Scanner, row: list[Item]) -> None:
    """Where commas or tabs separate, a space may be inside a number: 1 000, 1 1/2 or 2 ln 3."""
    marked = [bool(item.gap_before.strip(" \u00a0\u2009\u202f")) for item in row[1:]]
    marks_separate = any(set(item.gap_before) & set(",&\t") for item in row[1:])
    for (before, item), is_marked in zip(pairwise(row), marked, strict=True):
        if is_marked:
            continue
        text = scanner.text[item.start : item.end]
        thousands = _GROUP_OF_THOUSANDS.match(
            scanner.text[before.start : before.end] + item.gap_before + text
        )
        if marks_separate:
            ambiguous = bool(thousands) or text[0] in "+-" or not LITERAL.fullmatch(text)
        else:
            ambiguous = text[0] == "\\" or bool(
                thousands and (item.gap_before != " " or text[0] == "0")
            )
        if ambiguous:
            fix = "Put a comma there, or write them as one number."
            scanner.fail("a space may separate two numbers or be part of one", fix, before.end)


def _refuse_the_comma(scanner: Scanner, at: int) -> NoReturn:
    scanner.fail(_TWO_WAYS, _USE_POINTS, at, is_about_commas=True)
