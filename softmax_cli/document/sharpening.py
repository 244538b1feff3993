"""More digits for the operands of a line whose result needs them.

With 3 decimals, 1.000 - 1 ≈ -0.000335 is out by more than a last digit. 0.999665 - 1 is not.
"""

from decimal import Decimal
from typing import Any

from softmax_cli.document.maths import Expression, value_of
from softmax_cli.maths.arithmetic import EXACT
from softmax_cli.maths.figures import Figure

# In units of the result's last digit: what rounded operands may put a line out by.
_TOLERATED = Decimal(2)
_AIMED_FOR = Decimal("0.5")
# Past this, a figure is harder to read than another form of the line.
_MOST_EXTRA_DIGITS = 20


def sharpened(part: Expression, result: Expression) -> Expression:
    if _is_within(part, result, _TOLERATED):
        return part
    longer = (_longer(part, extra) for extra in range(1, _MOST_EXTRA_DIGITS + 1))
    return next((each for each in longer if _is_within(each, result, _AIMED_FOR)), part)


def can_be_redone(part: Expression, result: Figure) -> bool:
    return _is_within(sharpened(part, result), result, _TOLERATED)


def _is_within(part: Expression, result: Expression, units: Decimal) -> bool:
    if not isinstance(result, Figure) or not result.value or not result.value.is_finite():
        return True
    error = EXACT.subtract(value_of(part), result.value)
    distance = units.scaleb(int(result.value.as_tuple().exponent), EXACT)
    return error.is_finite() and error.copy_abs() <= distance


def _longer(node: Any, extra: int) -> Any:
    if isinstance(node, Figure):
        return node.longer(extra)
    if not isinstance(node, tuple):
        return node
    children = tuple(_longer(child, extra) for child in node)
    return children if type(node) is tuple else type(node)(*children)
