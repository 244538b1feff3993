"""The grammar of one number, which may be a formula.

    number   = product ["%"] | sum
    product  = signed {["/" | "*"] signed}
    signed   = ["+" | "-"] atom [("^" | "**") argument | superscript]
    atom     = literal ["×10^" power] | "e" | "inf" | "\\frac" argument argument
             | ("ln" | "exp" | "sqrt" | …) argument | "(" sum ")"
    argument = "(" sum ")" | "{" sum "}" | signed
    sum      = product {("+" | "-") product}

`1 -2` and `(1 -2)` are two numbers. So in a list a sum, or a product with spaces, is read in two
places only: in the parentheses of a function, a quotient or a power, and where it fills the whole
room between commas and has more than plain decimals, as `e + 2` has.
"""

import re
import sys
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple, NoReturn

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import (
    EXACT,
    Inexact,
    InexactTyped,
    Typed,
    calculating,
    hyperbolic_tangent,
    natural_log,
    power_of_e,
    quotient,
    raised,
    square_root,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import Formula, Number, exp, ln, power, sqrt, tanh
from softmax_cli.reading.scanner import (
    LITERAL,
    MAY_BE_A_SUM_WITH_E,
    Scanner,
    read_literal,
    two_readings_of_e,
)
from softmax_cli.text import quoted

# As for any answer, 2.2 stands for 2.20.
_FEWEST_DECIMALS = 2
_WITH_COMMA = re.compile(r"[0-9]++,[0-9]++(?:[eE][-+]?[0-9]++)?")
_RAISED = "[⁻⁺]?[⁰¹²³⁴-⁹]+"
_SUPERSCRIPT = re.compile(_RAISED)
_LOWERED = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_TIMES = r"(?:[×·⋅]|\*(?!\*)|\\times *|\\cdot *)"
_TIMES_TEN = re.compile(
    rf" *(?:{_TIMES}|x) *10"
    rf"(?:\^(?:\{{([-+]?[0-9]+)\}}|\(([-+]?[0-9]+)\)|([-+]?[0-9]++))|({_RAISED}))(?!\^|\.\d)"
)
_MODULE = r"(?:(?:np|numpy|math|torch)\.)"
_INFINITY = re.compile(rf"""{_MODULE}?inf(?:inity)?\b|∞|\\infty\b|float\(['"](-?)inf['"]\)""", re.I)
_E = re.compile(rf"(?:{_MODULE}?e|\\mathrm\{{e\}})(?![A-Za-z0-9_.])")
_FRAC = re.compile(r"\\[dt]?frac *(?=\{)")
_FUNCTION = re.compile(
    rf"(?:\\|{_MODULE})?"
    r"(ln|exp|sqrt|tanh|log(?:2|10)(?=\()|log_\{?(?:2|10|e)\}?|(?<=\.)log)(?![a-z]) *|(√)",
    re.I,
)
_SIGN = re.compile(r"[-+]")
_PLUS_OR_MINUS = re.compile(r" *([-+]) *")
_SLASH = re.compile(r" */ *")
_FACTOR_NEXT = r"(?=e(?:[\^*×/)}⁰¹²³⁴-⁹⁻]| [-+×/*\\])|\\?(?i:ln|log|exp|sqrt|tanh)(?![a-z])|√)"
_TIGHT_TIMES = re.compile(rf"{_TIMES}(?=\S)(?!\[|\\begin|\\left\W*\\begin)|{_FACTOR_NEXT}")
# A bracket multiplies unless it may repeat the number before it, as in 0.417 (0.602).
_BRACKET_NEXT = r"(?:(?<=[)}\]]) *+|(?<! ))(?=(?:\\left)?[(\[](?![\d.%]*+[)\]]))"
_SPACED_TIMES = re.compile(rf" *(?:{_TIMES} *|{_FACTOR_NEXT}|(?=e\Z))|{_BRACKET_NEXT}")
# A sign with a space on one side only belongs to a number.
_BETWEEN_TERMS = re.compile(r"[-+](?! )| ++[-+] ++")
_BETWEEN_FACTORS = re.compile(rf" *+{_TIMES} *+(?![\[\n]|\\begin|\\left|\\[,;!])")
_COMMAS = ",;&\t\n"
_END_OF_ENTRY = re.compile(rf"[ $]*+(?:[{_COMMAS}\])}}]|\\\\|\\end|\\right|\Z)")
_PLAIN_DECIMALS = re.compile(rf"(?:{LITERAL.pattern}|{_TIMES}|[-+ ,()])*+")
_SIGNED_EXPONENT = re.compile(r"e[-+]")
_TO_THE = r"(?:\^(?! *\{? *(?:[T⊤]|t\b|\\(?:top|intercal|math|text)))|\*\*)"
_POWER = re.compile(rf" *{_TO_THE} *")
_OPEN = re.compile(r"(?:\\left)?([({[]) *")
_CLOSE = {pair[0]: re.compile(rf" *(?:\\right)?\{pair[1]}") for pair in ("()", "{}", "[]")}
# Plain decimals that may be a range, a date or a list, and so are no expression.
_TWO_READINGS = re.compile(
    rf"[(\[{{ ]*+{LITERAL.pattern}"
    rf"(?: *- *+[\d.]++|(?:/\d++){{2}}|(?: +(?=[-+]){LITERAL.pattern})++)[)\]}} ]*+"
)
_OPERATOR_NEXT = re.compile(rf" *(?:/|{_TO_THE}|{_TIMES}|[-+] )|{_RAISED}")
_PARENTHESIS_OR_SEPARATOR = re.compile(r"[(),;\n]")
_PERCENT = re.compile(r"[ \u00a0\u202f]?\\?%")
_LARGEST = Decimal.from_float(sys.float_info.max)
# Why the text at hand is not a number, tried in order, each with its fix.
_CAUSES = (
    (r"\.\.\.|…|⋯|⋮|\\[lcvd]?dots", "values are missing where the dots stand",
     "Print the whole array, or save it as .npy."),
    (r">>>", "this is Python's prompt", "Keep only what Python printed."),
    (r"[-+](\s|$)", "a sign stands alone",
     "Join it to its number, as in -0.2. A sum is read only between commas, as in e + 1, 2."),
    (r"[-+]?(np\.)?nan\b", "NaN is not a number, and has no softmax",
     "Find where it came from. To mask a class, use -inf."),
    (r"-?\\?log", "log does not say its base", "Write ln(2) for the natural logarithm."),
    (r"[-0-9.e+]* *[*×]", "this may be a product or a factor for all that follows",
     "Give each number in full."),
    (r"\S+\.[a-z]\w{0,11}\Z", "this kind of file is not read",
     "Save it as .csv, .tsv, .txt, .json or .npy."),
)  # fmt: skip


class Quantity(NamedTuple):
    """To be worked with inside `calculating`. Leeway is carried to first order."""

    value: Decimal
    # None for a figure as it was typed.
    worked_leeway: Decimal | None = None
    # For the natural logarithm of a figure as it was typed, that figure.
    log_of: Decimal | None = None
    # How it was worked. None, again, for a figure.
    worked_by: Formula | None = None

    @property
    def form(self) -> Formula:
        return self.worked_by or Number(Figure(str(self.value), self.value))

    @property
    def is_formula(self) -> bool:
        return self.worked_leeway is not None

    @property
    def leeway(self) -> Decimal:
        """A whole number is taken as exact, and any other figure as rounded."""
        if self.worked_leeway is not None:
            return self.worked_leeway
        exponent = self.value.as_tuple().exponent
        if not isinstance(exponent, int) or exponent >= 0:
            return Decimal(0)
        return Decimal("0.5").scaleb(min(exponent, -_FEWEST_DECIMALS))

    def to_number(self) -> Decimal:
        if not self.is_formula or not self.value.is_finite():
            return Decimal(self.value)
        formula = (InexactTyped if isinstance(self.value, Inexact) else Typed)(self.value)
        formula.leeway = float(self.leeway) if self.leeway.is_finite() else 0.0
        formula.form = self.form
        if isinstance(formula, InexactTyped):
            formula.log_of = self.log_of
        return formula

    def as_percent(self) -> "Quantity":
        leeway = self.worked_leeway and self.worked_leeway.scaleb(-2, EXACT)
        value = type(self.value)(self.value.scaleb(-2, EXACT))
        return Quantity(value, leeway, None, self.worked_by and self.worked_by / 100)

    def negated(self) -> "Quantity":
        value = type(self.value)(self.value.copy_negate())
        return Quantity(value, self.worked_leeway, None, self.worked_by and -self.worked_by)

    def plus(self, other: "Quantity") -> "Quantity":
        leeway = self.leeway + other.leeway
        return Quantity(self.value + other.value, leeway, None, self.form + other.form)

    def times(self, other: "Quantity") -> "Quantity":
        leeway = self.leeway * abs(other.value) + other.leeway * abs(self.value)
        return Quantity(self.value * other.value, leeway, None, self.form * other.form)

    def over(self, other: "Quantity") -> "Quantity":
        value = quotient(self.value, other.value)
        leeway = quotient(self.leeway + abs(value) * other.leeway, abs(other.value))
        return Quantity(value, leeway, None, self.form / other.form)

    def log(self) -> "Quantity":
        leeway = quotient(self.leeway, abs(self.value))
        log_of = None if self.is_formula else self.value
        return Quantity(natural_log(self.value), leeway, log_of, ln(self.form))

    def root(self) -> "Quantity":
        value = square_root(self.value)
        return Quantity(value, quotient(self.leeway, 2 * abs(value)), None, sqrt(self.form))

    def tanh(self) -> "Quantity":
        value = hyperbolic_tangent(self.value)
        return Quantity(value, self.leeway * (1 - value * value), None, tanh(self.form))

    def is_huge_to_the(self, exponent: "Quantity") -> bool:
        nats = natural_log(abs(self.value)) * exponent.value
        return nats.is_finite() and abs(nats) > limits.POWER_OF_E

    def to_the(self, exponent: "Quantity") -> "Quantity":
        size = self._replace(value=_size(self.value))
        nats = exponent if self is E else size.log().times(exponent)
        value = power_of_e(exponent.value) if self is E else raised(self.value, exponent.value)
        return Quantity(value, abs(value) * nats.leeway, None, power(self.form, exponent.form))


def _size(value: Decimal) -> Decimal:
    return -value if value < 0 else value


E = Quantity(power_of_e(Decimal(1)), Decimal(0), None, exp(1))


def read_number(text: str, *, decimal_comma: bool = False) -> Decimal:
    """Text that holds one number and nothing else, such as a cell."""
    if LITERAL.fullmatch(text):
        return read_literal(text)
    scanner = Scanner(text.strip(), decimal_comma=decimal_comma)
    if scanner.finished:
        raise InputError("it is empty. Fill it in, with 0 if that is meant.")
    value = scan_number(scanner)
    if not scanner.finished:
        raise InputError(f"{quoted(text)} is not a number. Write one such as -0.25.")
    return value


def is_number(cell: str) -> bool:
    """In a table, a lone e is a name: the fifth of a, b, c, d, e."""
    try:
        read_number(cell, decimal_comma=True)
    except InputError:
        return False
    return cell != "e"


def read_expression(text: str) -> Decimal | None:
    """Where one number is wanted, all the text is one expression. None if it is not."""
    scanner = Scanner(re.sub(r"\$|\\[,;! ]", " ", text).strip())
    if _TWO_READINGS.fullmatch(scanner.text):
        return None
    with suppress(InputError), calculating():
        formula = _Formula(scanner)
        value = formula.checked(formula.sum())
        return value.to_number() if scanner.finished else None
    return None


def scan_number(scanner: Scanner) -> Decimal:
    with calculating():
        formula = _Formula(scanner)
        value = formula.checked(formula.number())
    return (value.as_percent() if scanner.take(_PERCENT) else value).to_number()


def opens_a_formula(scanner: Scanner) -> bool:
    """Whether the parenthesis at hand is that of a formula, and not of a list."""
    if not (opening := scanner.peek(_OPEN)) or opening[1] != "(":
        return False
    depth = 0
    for mark in _PARENTHESIS_OR_SEPARATOR.finditer(scanner.text, scanner.at):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if mark[0] not in "()" or not depth:
            return not depth and bool(_OPERATOR_NEXT.match(scanner.text, mark.end()))
    return False


def not_a_number(scanner: Scanner, start: int) -> NoReturn:
    for pattern, fault, fix in _CAUSES:
        if re.compile(pattern, re.I).match(scanner.text, start):
            scanner.fail(fault, fix, start)
    scanner.fail(f"{scanner.word(start)} is not a number", "Write one such as -0.25.", start)


class _Formula:
    """One method for each rule of the grammar."""

    def __init__(self, scanner: Scanner) -> None:
        self.scanner, self.start = scanner, scanner.at
        self.has_e, self.with_exponents = False, list[str]()

    def number(self) -> Quantity:
        scanner, value = self.scanner, self.product()
        goes_on = scanner.peek(_BETWEEN_TERMS) or scanner.peek(_BETWEEN_FACTORS)
        if goes_on and scanner.follows(self.start, f"{_COMMAS}[({{\\=≈:"):
            end = scanner.at
            whole = self.rest_of_a_sum(value)
            is_plain = _PLAIN_DECIMALS.fullmatch(scanner.text, self.start, scanner.at)
            if scanner.peek(_END_OF_ENTRY) and not is_plain:
                value = whole
            else:
                scanner.at = end
        return value

    def checked(self, result: Quantity) -> Quantity:
        for literal in self.with_exponents:
            if self.has_e or (result.is_formula and MAY_BE_A_SUM_WITH_E.fullmatch(literal)):
                raise two_readings_of_e(literal)
        value = result.value
        if value.is_nan() or (result.is_formula and value.is_finite() and abs(value) > _LARGEST):
            self.fail("is undefined, or too large", "Check it.")
        return result

    def rest_of_a_sum(self, first: Quantity) -> Quantity:
        """With no parentheses around it, a bare space is never a product."""

        def with_its_factors(value: Quantity) -> Quantity:
            while self.scanner.take(_BETWEEN_FACTORS):
                value = value.times(self.product(may_be_sum=True))
            return value

        value = with_its_factors(first)
        while sign := self.scanner.take(_BETWEEN_TERMS):
            term = with_its_factors(self.product(may_be_sum=True))
            value = value.plus(term.negated() if "-" in sign[0] else term)
        return value

    def sum(self) -> Quantity:
        value = self.product(is_enclosed=True)
        while sign := self.scanner.take(_PLUS_OR_MINUS):
            term = self.product(is_enclosed=True)
            value = value.plus(term.negated() if sign[1] == "-" else term)
        return value

    def product(self, *, is_enclosed: bool = False, may_be_sum: bool = False) -> Quantity:
        value, is_divided = self.signed(is_enclosed or may_be_sum, is_first=True), False
        while True:
            # Outside parentheses a second slash is more likely a date's.
            if (is_enclosed or not is_divided) and self.scanner.take(_SLASH):
                value, is_divided = self.quotient(value, self.signed(True)), True
            elif times := self.scanner.take(_SPACED_TIMES if is_enclosed else _TIGHT_TIMES):
                if is_divided and not times[0].strip():
                    self.fail("can be read two ways", "Put the divisor in parentheses.")
                value = value.times(self.signed(is_enclosed))
                is_divided = is_divided and not is_enclosed
            else:
                return value

    def signed(self, may_be_sum: bool, *, is_first: bool = False) -> Quantity:
        """Only a first factor takes in a power of ten: 1/4*10^-1 divides by 4 alone."""
        scanner = self.scanner
        sign = scanner.take(_SIGN)
        if sign and scanner.peek(_SIGN):
            not_a_number(scanner, self.start)
        value = self.atom(may_be_sum, is_first)
        if scanner.take(_POWER):
            with scanner.nested():
                value = self.power(value, self.signed(True))
        elif raised := scanner.take(_SUPERSCRIPT):
            value = self.power(value, Quantity(read_literal(raised[0].translate(_LOWERED))))
        return value.negated() if sign and sign[0] == "-" else value

    def atom(self, may_be_sum: bool, is_first: bool) -> Quantity:
        scanner = self.scanner
        with_a_comma = scanner.take(_WITH_COMMA) if scanner.decimal_comma else None
        if literal := with_a_comma or scanner.take(LITERAL):
            text = literal[0].replace(",", ".")
            if _SIGNED_EXPONENT.search(text):
                self.with_exponents.append(text)
            if is_first and "e" not in text.lower() and (power := scanner.take(_TIMES_TEN)):
                text += "e" + "".join(power.groups("")).translate(_LOWERED)
            return Quantity(read_literal(text))
        if infinity := scanner.take(_INFINITY):
            return Quantity(Decimal(f"{infinity[1] or ''}Infinity"))
        if scanner.take(_E):
            self.has_e = True
            return E
        if scanner.take(_FRAC):
            return self.quotient(self.argument(), self.argument())
        if function := scanner.take(_FUNCTION):
            return self.call((function[1] or "sqrt").lower())
        if scanner.peek(_OPEN) and (may_be_sum or opens_a_formula(scanner)):
            return self.argument()
        not_a_number(scanner, self.start)

    def argument(self) -> Quantity:
        with self.scanner.nested():
            bracket = self.scanner.take(_OPEN)
            if not bracket:
                return self.signed(False)
            value = self.sum()
            if not self.scanner.take(_CLOSE[bracket[1]]):
                not_a_number(self.scanner, self.start)
            return value

    def call(self, name: str) -> Quantity:
        is_bracketed, value = self.scanner.peek(_OPEN), self.argument()
        if name == "exp":
            return self.power(E, value)
        if name == "sqrt":
            return value.root()
        if not is_bracketed and self.scanner.peek(_SLASH):
            fix = f"Write {name}(a/b) or {name}(a)/b."
            self.scanner.fail(f"{name} a/b can be read two ways", fix, self.start)
        if name == "tanh":
            return value.tanh()
        base = re.search("[0-9]+", name)
        return value.log().over(Quantity(Decimal(base[0])).log()) if base else value.log()

    def quotient(self, top: Quantity, bottom: Quantity) -> Quantity:
        if not bottom.value:
            self.fail("divides by zero", "Check the fraction.")
        return top.over(bottom)

    def power(self, base: Quantity, exponent: Quantity) -> Quantity:
        if base.is_huge_to_the(exponent):
            self.fail("has a power that is too large to work out", "Check its exponent.")
        return base.to_the(exponent)

    def fail(self, fault: str, fix: str) -> NoReturn:
        self.scanner.fail(f"{self.scanner.word(self.start)} {fault}", fix, self.start)
