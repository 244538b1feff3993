"""The grammar of one number.

    number   = signed ["/" signed] ["%"]
    signed   = ["+" | "-"] term
    term     = literal ["×10^" power] | "inf" | "\\frac" argument argument
             | ("ln" | "exp" | "e^" | "sqrt") argument
    argument = "(" number ")" | "{" number "}" | signed

A Decimal keeps the precision that it was typed with: 0.50 is not 0.5, and 56% is 0.56.
"""

import re
import sys
from decimal import Decimal
from typing import NoReturn

from softmax_cli import limits
from softmax_cli.core import arithmetic
from softmax_cli.core.arithmetic import EXACT, Formula, Inexact
from softmax_cli.errors import InputError
from softmax_cli.reading.text.scanner import Scanner
from softmax_cli.text import quoted

LITERAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
_WITH_COMMA = re.compile(r"[0-9]++,[0-9]++(?:[eE][-+]?[0-9]++)?")
_SIGN = re.compile(r"[-+]")
_TIMES_TEN = re.compile(
    r" *(?:[×x*·⋅]|\\times|\\cdot) *10"
    r"(?:\^(?:\{([-+]?[0-9]+)\}|\(([-+]?[0-9]+)\)|([-+]?[0-9]+))|([⁻⁺]?[⁰¹²³⁴-⁹]+))"
)
_SUPERSCRIPTS = str.maketrans("⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹", "-+0123456789")
_INFINITY = re.compile(
    r"""(?:(?:np|numpy|math|torch)\.)?inf(?:inity)?\b|∞|\\infty\b|float\(['"](-?)inf['"]\)""", re.I
)
_FRAC = re.compile(r"\\[dt]?frac *(?=\{)")
_FUNCTION = re.compile(r"\\?(ln|exp|sqrt)(?![a-z]) *|(e\^|√)")
_FUNCTIONS = {
    "ln": arithmetic.natural_log,
    "exp": arithmetic.power_of_e,
    "e^": arithmetic.power_of_e,
    "sqrt": arithmetic.square_root,
    "√": arithmetic.square_root,
}
_OPEN = re.compile(r"([({]) *")
_CLOSE = {"(": re.compile(r" *\)"), "{": re.compile(r" *\}")}
_SLASH = re.compile(r" */ *")
_PERCENT = re.compile(r"[ \u00a0\u202f]?\\?%")
_LARGEST = Decimal(sys.float_info.max)

# Why the text at hand is not a number, tried in order, each with its fix.
_CAUSES = (
    (r"\.\.\.|…|⋯|⋮|\\[lcvd]?dots", "values are missing where the dots stand",
     "Print the whole array, or save it as .npy."),
    (r"[-+](\s|$)", "a sign stands alone",
     "Join it to its number, as in -0.2. Sums and differences are not worked out."),
    (r"[-+]?(np\.)?nan\b", "NaN is not a number, and has no softmax",
     "Find where it came from. To mask a class, use -inf."),
    (r"-?\\?log", "log does not say its base", "Write ln(2) for the natural logarithm."),
    (r"[-0-9.e+]* *[*×]", "products and scale factors are not worked out",
     "Give each number in full."),
    (r"\S+\.[a-z]\w{0,11}\Z", "this kind of file is not read",
     "Save it as .csv, .tsv, .txt, .json or .npy."),
)  # fmt: skip


def read_number(text: str, *, decimal_comma: bool = False) -> Decimal:
    """Text that holds one number and nothing else, such as a cell."""
    if LITERAL.fullmatch(text):
        return _decimal(text)
    scanner = Scanner(text.strip(), decimal_comma=decimal_comma)
    if scanner.finished:
        raise InputError("it is empty. Fill it in, with 0 if that is meant.")
    value = scan_number(scanner)
    if not scanner.finished:
        raise InputError(f"{quoted(text)} is not a number. Write one such as -0.25.")
    return value


def is_number(cell: str) -> bool:
    try:
        read_number(cell, decimal_comma=True)
    except InputError:
        return False
    return True


def scan_number(scanner: Scanner) -> Decimal:
    start = scanner.at
    value = _signed(scanner, start)
    if scanner.take(_SLASH):
        value = _fraction(scanner, value, _signed(scanner, start), start)
    if scanner.take(_PERCENT):
        value = type(value)(value.scaleb(-2, EXACT))
    return value


def not_a_number(scanner: Scanner, start: int) -> NoReturn:
    for pattern, fault, fix in _CAUSES:
        if re.compile(pattern, re.I).match(scanner.text, start):
            scanner.fail(fault, fix, start)
    scanner.fail(f"{scanner.word(start)} is not a number", "Write one such as -0.25.", start)


def _signed(scanner: Scanner, start: int) -> Decimal:
    sign = scanner.take(_SIGN)
    if sign and scanner.peek(_SIGN):
        not_a_number(scanner, start)
    value = _term(scanner, start)
    return type(value)(value.copy_negate()) if sign and sign[0] == "-" else value


def _term(scanner: Scanner, start: int) -> Decimal:
    if literal := (scanner.decimal_comma and scanner.take(_WITH_COMMA)) or scanner.take(LITERAL):
        text = literal[0].replace(",", ".")
        if "e" not in text.lower() and (power := scanner.take(_TIMES_TEN)):
            text += "e" + "".join(power.groups("")).translate(_SUPERSCRIPTS)
        return _decimal(text)
    if infinity := scanner.take(_INFINITY):
        return Decimal(f"{infinity[1] or ''}Infinity")
    if scanner.take(_FRAC):
        return _fraction(scanner, _argument(scanner, start), _argument(scanner, start), start)
    if function := scanner.take(_FUNCTION):
        name, bracketed = function[1] or function[2], scanner.peek(_OPEN)
        value = _FUNCTIONS[name](_argument(scanner, start))
        if name == "ln" and not bracketed and scanner.peek(_SLASH):
            scanner.fail("ln a/b can be read two ways", "Write ln(a/b) or ln(a)/b.", start)
        return _worked_out(scanner, value, start)
    not_a_number(scanner, start)


def _argument(scanner: Scanner, start: int) -> Decimal:
    with scanner.nested():
        bracket = scanner.take(_OPEN)
        if not bracket:
            return _signed(scanner, start)
        value = scan_number(scanner)
        if not scanner.take(_CLOSE[bracket[1]]):
            not_a_number(scanner, start)
        return value


def _fraction(scanner: Scanner, top: Decimal, bottom: Decimal, start: int) -> Decimal:
    if not bottom:
        scanner.fail(f"{scanner.word(start)} divides by zero", "Check the fraction.", start)
    return _worked_out(scanner, arithmetic.quotient(top, bottom), start)


def _worked_out(scanner: Scanner, value: Decimal, start: int) -> Decimal:
    if value.is_nan() or (value.is_finite() and value.copy_abs() > _LARGEST):
        scanner.fail(
            f"{scanner.word(start)} has no value that a double can hold", "Check it.", start
        )
    return value if isinstance(value, Inexact) else Formula(value)


def _decimal(literal: str) -> Decimal:
    if len(literal) > limits.NUMBER_LENGTH:
        raise InputError(
            f"{quoted(literal, 20)} is longer than the limit of {limits.NUMBER_LENGTH} characters "
            "for a number. Round it, or put back the separators."
        )
    if len(literal.lower().partition("e")[2].lstrip("+-0")) > limits.EXPONENT_DIGITS:
        raise InputError(
            f"the exponent of {quoted(literal)} is past the limit of "
            f"{limits.EXPONENT_DIGITS} digits."
        )
    value = Decimal(literal)
    if value.adjusted() >= 308 and float(value) in (float("inf"), float("-inf")):
        raise InputError(
            f"{quoted(literal)} is too large for a double (the limit is 1.8e308). "
            "Check its exponent."
        )
    return value
