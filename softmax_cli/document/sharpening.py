"""More digits for the operands of a line whose result needs them.

With 3 decimals, 1.000 - 1 ≈ -0.000335 is out by more than a last digit. 0.999665 - 1 is not.
"""

from decimal import Decimal
from typing import Any

from softmax_cli.core.arithmetic import EXACT
from softmax_cli.document.figures import Figure
from softmax_cli.document.maths import Expression, value_of

_TOLERATED_UNITS = 2
_MOST_EXTRA_DIGITS = 20


def sharpened(part: Expression, result: Expression) -> Expression:
    if not isinstance(result, Figure) or not result.value or not result.value.is_finite():
        return part
    unit = Decimal(1).scaleb(int(result.value.as_tuple().exponent), EXACT)

    def is_within(expression: Expression, distance: Decimal) -> bool:
        error = EXACT.subtract(value_of(expression), result.value)
        return error.is_finite() and error.copy_abs() <= distance

    if is_within(part, EXACT.multiply(unit, _TOLERATED_UNITS)):
        return part
    longer = (_longer(part, extra) for extra in range(1, _MOST_EXTRA_DIGITS + 1))
    return next((each for each in longer if is_within(each, EXACT.divide(unit, 2))), part)


def _longer(node: Any, extra: int) -> Any:
    if isinstance(node, Figure):
        return node.longer(extra)
    if not isinstance(node, tuple):
        return node
    children = tuple(_longer(child, extra) for child in node)
    return children if type(node) is tuple else type(node)(*children)
