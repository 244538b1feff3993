"""The grammar of pasted vectors and matrices.

    text  = {name "="} rows
    rows  = row {(";" | "\\\\" | line break) row}
    row   = item {("," | "&" | tab | space) item}
    item  = number | [number] group {transpose}
    group = "[" rows "]" | "(" rows ")" | "{" rows "}" | "<" rows ">" | "\\begin{…}" rows "\\end{…}"
          | wrapper "(" item {"," keyword} ")" | "<" wrapper {keyword} "numpy=" item ">"

Every character is either understood or refused. What the separators between items mean is
resolved by `into_rows`.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

import numpy as np

from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.maths.arithmetic import Typed, calculating
from softmax_cli.reading.number import Quantity, not_a_number, opens_a_formula, scan_number
from softmax_cli.reading.readings import Nested, as_rows, rectangular
from softmax_cli.reading.scanner import LITERAL, Scanner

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
_SPACE = (
    r"[ \t\n\u00a0\u2009\u202f\u200b\ufeff$~]|```[a-z]*"
    # A backtick inside a number is Mathematica's mark of precision.
    r"|(?<![0-9.`])`++|`++(?![-+0-9.])"
    r"|\\[,;:! \[\]()]|\\q?quad\b|\\(?:left|right)\b|\\phantom\{[-0]\}"
)
_BLANK = re.compile(rf"(?:{_SPACE})*+")
_GAP = re.compile(rf"(?:\\\\(?:\[[0-9.]+(?:pt|ex|em|mm)\])?|[,;&]|{_SPACE})*+")
_NOT_SEPARATORS = re.compile(r"(\\\\)(?:\[[^]]*\])?|\\[,;]")
_NAME = re.compile(
    r"((?:\\?[^\W\d](?:[\w.\\^{}']|\([\w|]*\)|\[\w*\])*+ *){1,4})(?::=|<-|[=:≈]|\\approx\b)"
)
_TRANSPOSE = re.compile(
    r" *(?:\^ *(?:\{ *)?(?:\\(?:mathrm|mathsf|text)\{T\}|\\top|\\intercal|[T⊤]|t\b)(?: *\})?"
    r"|\.T\b|\.t\(\)|\.?'|[ᵀ⊤]|T\b)"
)
_TRANSPOSED_NAME = re.compile(r"\^.*(T|\\top|\\intercal)|[._]T\b|\.t\(|['ᵀ]|(?i:transpose)")
_FULL_STOP = re.compile(r"(?<=[\])}])\.(?=[\s$]*\Z)")
_BRACKET = re.compile(
    r"[\[({⟨]|<(?![A-Za-z])|c\(|\\\{|\\langle\b"
    r"|\\begin\{([bpB]?matrix|smallmatrix)\}|\\begin\{(array)\}\{[lcr ]*\}"
)
_CLOSERS = {"c(": ")", "[": "]", "(": ")", "{": "}", "\\{": "\\}"}
_CLOSERS |= {"<": ">", "⟨": "⟩", "\\langle": "\\rangle"}
# What joins a factor to the matrix that it multiplies. A bare space joins it only to LaTeX's.
_TIMES_A_GROUP = re.compile(
    r"(?: *(?:[×·⋅*]|\\times|\\cdot) *)?(?:\\left)?(?=\[)|(?:\s|[×·⋅*]|\\times|\\cdot|\\[,;!])*+"
    r"(?:\\left(?=[\[(])|(?=\\begin))"
)
_ANY_CLOSER = re.compile(r"[\])}>⟩]|\\\}|\\rangle|\\end\{\w*\}|\Z")
_WRAPPER = re.compile(
    r"(?:(?:np|numpy|jnp|torch|tf|nn|sp|sympy|torch\.nn)\.)?"
    r"((?:as)?array|Array|[Mm]atrix|(?:Float)?[Tt]ensor|Parameter|constant|Variable"
    r"|float(?:16|32|64)|u?int(?:8|16|32|64))\("
)
_ANGLED = re.compile(r"<(?:tf\.Tensor:|tf\.Variable '[^'\n]*'|(?:Keras)?Variable)")
_KEYWORD = re.compile(
    r"""[,\s]*(dtype|shape|device|grad_fn|requires_grad|weak_type|name|path) *= *"""
    r"""(\([0-9, ]*\)|<\w+>|'[^'\n]*'|"[^"\n]*"|[\w./]+)"""
)
_VALUE_KEYWORD = re.compile(r"[,\s]*(?:numpy|value)=\s*")
_END_OF_CALL = re.compile(r"[,\s]*\)")
_END_OF_ANGLED = re.compile(r"\s*>")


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
    two_tabs = "" if bracketed else r"|^ *\t *\t[^\n]*\Z"
    doubled = re.compile(r"[,&;][^,&;]*[,&]|[;&][^,&;]*;" + two_tabs)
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
            is_plainly_a_group = thousands and (item.gap_before != " " or text[0] == "0")
            ambiguous = text[0] == "\\" or bool(is_plainly_a_group)
        if ambiguous:
            fix = "Put a comma there, or write them as one number."
            scanner.fail("a space may separate two numbers or be part of one", fix, before.end)


def _refuse_the_comma(scanner: Scanner, at: int) -> NoReturn:
    scanner.fail(_TWO_WAYS, _USE_POINTS, at, is_about_commas=True)


class Pasted(NamedTuple):
    value: Nested
    # The words before an = or a colon, as in "h = [1, 2]".
    name: str
    # Before a colon, as in "cat dog: 2 1", they may name the numbers one by one.
    has_colon: bool


def read_pasted(text: str, *, matrix: bool = False, is_working: bool = False) -> Pasted:
    """`matrix` says that rows are expected, which resolves what an ambiguous line break means.

    Only in an answer's working may one value have a chain of names.
    """
    return _Parser(text, matrix).whole_text(is_working)


def caption_of(text: str) -> str:
    """The words before an opening = or colon."""
    scanner = Scanner(text)
    scanner.take(_BLANK)
    return name[1].strip() if (name := scanner.take(_NAME)) else ""


class _Parser:
    def __init__(self, text: str, matrix: bool) -> None:
        self.scanner = Scanner(text)
        self.scanner.decimal_comma = uses_decimal_commas(self.scanner)
        self.matrix = matrix

    def whole_text(self, is_working: bool) -> Pasted:
        scanner = self.scanner
        names, has_colon, assigned = [], False, []
        while scanner.take(_BLANK) and (name := scanner.take(_NAME)):
            names.append(name[1].strip())
            has_colon = name[0].endswith(":")
            assigned += [names[-1]] if names[-1].isidentifier() and not has_colon else []
        if len(assigned) > 1 and not is_working:
            raise InputError(
                f"{' = '.join(assigned)} gives one value several names, and only one could be "
                "used. Give each its own value."
            )
        value = self.rows("", depth=0)
        if not scanner.finished:
            scanner.fail(f"{scanner.word(scanner.at)} closes nothing", "Check the brackets.")
        for name_text in filter(_TRANSPOSED_NAME.search, names):
            if self.matrix or sum(size > 1 for size in rectangular(value).shape) > 1:
                fix = "Leave the name out, and give {} for the rows as they stand."
                raise InputError(
                    f"the name {name_text} says that this is a transpose, which can be read two "
                    "ways.",
                    Advice(fix, setting("layout")),
                )
        return Pasted(value, names[-1] if names else "", has_colon)

    def rows(self, opener: str, depth: int) -> Nested:
        scanner = self.scanner
        items: list[Item] = []
        gap = self.gap()
        while not scanner.peek(_ANY_CLOSER):
            if items and not gap:
                not_a_number(scanner, items[-1].start if items[-1].is_number else scanner.at)
            start = scanner.at
            items.append(Item(gap, self.item(depth), start, scanner.at))
            scanner.take(_FULL_STOP)
            gap = self.gap()
        if not items and not opener and not scanner.finished:
            not_a_number(scanner, scanner.at)
        if not items:
            scanner.fail("there are no numbers", "Give some, as in 0.8, 0.2, 0.")
        rows = into_rows(scanner, items, gap, opener=opener, inner=depth > 1, matrix=self.matrix)
        if len(rows) > 1:
            # A row that is one bracketed list is that list: [1 2]; [3 4].
            return [row[0] if len(row) == 1 and isinstance(row[0], list) else row for row in rows]
        (row,) = rows
        # Round brackets around a list add nothing to it, nor do any in \left[ \begin{array} …
        is_latex = scanner.text.startswith("\\begin", items[0].start)
        adds_nothing = not opener or is_latex or (opener != "[" and not items[0].is_number)
        return row[0] if len(row) == 1 and adds_nothing else row

    def gap(self) -> str:
        """The separators up to the next item, less LaTeX's spacing commands."""
        found = self.scanner.take(_GAP)
        text = found[0] if found else ""
        if len(text) > 1:
            return _NOT_SEPARATORS.sub(lambda part: ";" if part[1] else "\u2009", text)
        return text

    def item(self, depth: int) -> Nested:
        scanner = self.scanner
        if opens_a_formula(scanner):
            return scan_number(scanner)
        if opening := scanner.take(_BRACKET):
            read = self.bracketed
        elif opening := scanner.take(_WRAPPER):
            read = self.call
        elif opening := scanner.take(_ANGLED):
            read = self.angled
        else:
            return self.number(depth)
        with scanner.nested():
            value = read(opening, depth)
        while isinstance(value, list) and scanner.take(_TRANSPOSE):
            value = as_rows(rectangular(value)).T.tolist()
        return value

    def number(self, depth: int) -> Nested:
        """Or a matrix, where the number is a factor before one."""
        scanner = self.scanner
        number = scan_number(scanner)
        end = scanner.at
        if depth or not scanner.take(_TIMES_A_GROUP) or opens_a_formula(scanner):
            scanner.at = end
            return number
        group = np.atleast_1d(rectangular(self.item(depth)))
        with calculating():
            products = [_times(number, entry) for entry in group.flat]
        return list(np.reshape(np.array(products), group.shape).tolist())

    def bracketed(self, opening: re.Match[str], depth: int) -> Nested:
        environment = opening[1] or opening[2]
        closer = f"\\end{{{environment}}}" if environment else _CLOSERS[opening[0]]
        value = self.rows(opening[0], depth + 1)
        self.close(re.compile(re.escape(closer)), closer, opening)
        return value

    def call(self, opening: re.Match[str], depth: int) -> Nested:
        self.scanner.take(_BLANK)
        value = self.item(depth)
        self.agree(value, {"dtype": opening[1]} if "int" in opening[1] else {}, opening)
        self.agree(value, self.keywords(), opening)
        self.close(_END_OF_CALL, ")", opening)
        return value

    def angled(self, opening: re.Match[str], depth: int) -> Nested:
        keywords = self.keywords()
        if not self.scanner.take(_VALUE_KEYWORD):
            self.scanner.fail("this printout holds no values", "Print its .numpy() instead.")
        value = self.item(depth)
        self.agree(value, keywords, opening)
        self.close(_END_OF_ANGLED, ">", opening)
        return value

    def keywords(self) -> dict[str, str]:
        keywords = {}
        while keyword := self.scanner.take(_KEYWORD):
            keywords[keyword[1]] = keyword[2]
        return keywords

    def agree(self, value: Nested, keywords: dict[str, str], opening: re.Match[str]) -> None:
        """A shape or a type is never data, but it must not contradict the data."""
        if "shape" not in keywords and "dtype" not in keywords:
            return
        array = rectangular(value)
        stated = [size.lstrip("0") for size in re.findall("[0-9]+", keywords.get("shape", ""))]
        if "shape" in keywords and stated != [str(size) for size in array.shape]:
            fault = f"the numbers have shape {array.shape}, not the stated one"
            self.scanner.fail(fault, "Paste the whole printout.", opening.start())
        dtype = keywords.get("dtype", "float")
        is_a_float_type = re.search(r"float|double|half|object|\bf[248]", dtype)
        if not is_a_float_type and not _fits(array.flat, dtype):
            fault = f"the type {dtype[:20]} would change these numbers"
            self.scanner.fail(fault, "Leave it out.", opening.start())

    def close(self, pattern: re.Pattern[str], closer: str, opening: re.Match[str]) -> None:
        scanner = self.scanner
        if scanner.take(pattern):
            return
        if scanner.finished:
            scanner.fail("a bracket is not closed", f"Add {closer} at the end.", opening.start())
        scanner.take(_GAP)
        fault = f"{scanner.word(scanner.at)} stands where {closer} should"
        scanner.fail(fault, "Check the brackets.")


def _times(factor: Decimal, entry: Decimal) -> Decimal:
    def typed(number: Decimal) -> Quantity:
        if isinstance(number, Typed):
            return Quantity(number, Decimal(number.leeway), None, number.form)
        return Quantity(number)

    return typed(factor).times(typed(entry)).to_number()


def _fits(values: Any, integer_type: str) -> bool:
    lowest = 0 if "uint" in integer_type else Decimal("-Infinity")
    is_integer_type = re.search("int|long", integer_type)
    return bool(is_integer_type) and all(n == n.to_integral_value() and n >= lowest for n in values)
