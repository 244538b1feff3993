"""A number in digits. A Decimal keeps the precision that it was typed with: 0.50 is not 0.5."""

import re
from decimal import Decimal

from softmax_cli import limits
from softmax_cli.errors import InputError
from softmax_cli.text import quoted

LITERAL = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")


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
