"""A number in digits. A Decimal keeps the precision that it was typed with: 0.50 is not 0.5."""

import re
from decimal import MAX_EMAX, Decimal

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.text import quoted

LITERAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
# A 32-bit Python allows less.
_LARGEST_EXPONENT = min(10**limits.EXPONENT_DIGITS - 1, MAX_EMAX - limits.NUMBER_LENGTH)


def read_literal(literal: str) -> Decimal:
    if len(literal) > limits.NUMBER_LENGTH:
        raise InputError(
            f"{quoted(literal, 20)} is longer than the limit of {limits.NUMBER_LENGTH} characters "
            "for a number. Round it, or put back the separators."
        )
    if abs(int(literal.lower().partition("e")[2] or 0)) > _LARGEST_EXPONENT:
        raise InputError(
            f"the exponent of {quoted(literal)} is past the limit of {_LARGEST_EXPONENT:,}."
        )
    value = Decimal(literal)
    if value.adjusted() >= 308 and float(value) in (float("inf"), float("-inf")):
        raise InputError(
            f"{quoted(literal)} is too large for a double (the limit is 1.8e308). "
            "Check its exponent."
        )
    return value
