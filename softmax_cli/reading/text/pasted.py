"""The grammar of pasted vectors and matrices.

    text  = {name "="} rows
    rows  = row {(";" | "\\\\" | line break) row}
    row   = item {("," | "&" | tab | space) item}
    item  = number | [number] group {transpose}
    group = "[" rows "]" | "(" rows ")" | "{" rows "}" | "<" rows ">" | "\\begin{…}" rows "\\end{…}"
          | wrapper "(" item {"," keyword} ")" | "<" wrapper {keyword} "numpy=" item ">"

Every character is either understood or refused. What the separators between items mean is
resolved in `separators`.
"""

import re
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from softmax_cli.errors import Advice, InputError, setting
from softmax_cli.maths.arithmetic import Typed, calculating
from softmax_cli.reading.readings import Nested, as_rows, rectangular
from softmax_cli.reading.text.formula import not_a_number, opens_a_formula, scan_number
from softmax_cli.reading.text.quantity import Quantity
from softmax_cli.reading.text.scanner import Scanner
from softmax_cli.reading.text.separators import Item, into_rows, uses_decimal_commas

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
                raise InputError(
                    f"the name {name_text} says that this is a transpose, which can be read two "
                    "ways.",
                    Advice(
                        "Leave the name out, and give {} for the rows as they stand.",
                        setting("layout"),
                    ),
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
        if not re.search(r"float|double|half|object|\bf[248]", dtype) and not _fits(
            array.flat, dtype
        ):
            fault = f"the type {dtype[:20]} would change these numbers"
            self.scanner.fail(fault, "Leave it out.", opening.start())

    def close(self, pattern: re.Pattern[str], closer: str, opening: re.Match[str]) -> None:
        scanner = self.scanner
        if scanner.take(pattern):
            return
        if scanner.finished:
            scanner.fail("a bracket is not closed", f"Add {closer} at the end.", opening.start())
        scanner.take(_GAP)
        scanner.fail(
            f"{scanner.word(scanner.at)} stands where {closer} should", "Check the brackets."
        )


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
