"""One number. A Decimal keeps the precision that it was typed with: 0.50 is not 0.5."""

import re
from decimal import Decimal

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.text import quoted

LITERAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


def read_number(text: str, *, decimal_comma: bool = False) -> Decimal:
    """Text that holds one number and nothing else, such as a cell."""
    if LITERAL.fullmatch(text):
        return read_literal(text)
    # Most problems have only literals, and start sooner without the grammar.
    from softmax_cli.reading.text.formula import read_formula

    return read_formula(text, decimal_comma)


def is_number(cell: str) -> bool:
    """In a table, a lone e is a name: the fifth of a, b, c, d, e."""
    try:
        read_number(cell, decimal_comma=True)
    except InputError:
        return False
    return cell != "e"


def read_literal(literal: str) -> Decimal:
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
