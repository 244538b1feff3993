"""A line of arithmetic. It earns its equals sign, and a calculator can redo it as it is shown."""

import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple, NoReturn

from softmax_cli.maths.arithmetic import EXACT, Inexact, calculating
from softmax_cli.maths.evaluator import Evaluator
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.formula import Formula, Number, nodes, with_parts
from softmax_cli.maths.printing import Printer
from softmax_cli.maths.variable import Symbol, Variable

# Past so many extra digits another form of the line is tried, and past the most, none is.
_FEW_EXTRA_DIGITS, _MOST_EXTRA_DIGITS = 6, 20


class Line(NamedTuple):
    """A chain such as 0.8 × 0.1 + 0.2 × 0.6 = 0.08 + 0.12 = 0.2, and the name of its result."""

    name: Symbol
    parts: Sequence[Formula]
    relations: Sequence[str]


def line(name: Symbol, working: Sequence[Formula], result: Figure, digits: int) -> Line:
    """`working` is spelt out in figures, and `digits` are the decimals that results have."""
    parts = [_sharpened(part, result, digits, _MOST_EXTRA_DIGITS) or part for part in working]
    chain = [*parts, Number(result)]
    relations = ["=" if _are_equal(a, b) else "≈" for a, b in pairwise(chain)]
    return Line(name, chain, relations)


def exact_line(
    name: Symbol, working: Sequence[Formula], form: Formula, decimal: Figure | None
) -> Line:
    """A part that is only the next one in another order, or with other brackets, is left out."""
    chain = [*working, form]
    parts = [a for a, b in pairwise(chain) if _signs_in(a) != _signs_in(b)] + [form]
    is_rounded = [any(figure.rounded for figure in figures_in(part)) for part in parts[:-1]]
    relations = ["≈" if each else "=" for each in is_rounded]
    if decimal is None:
        return Line(name, parts, relations)
    return Line(name, [*parts, Number(decimal)], [*relations, "≈"])


def _signs_in(formula: Formula) -> list[str]:
    text = Printer().text(formula)
    return sorted(re.findall(r"[\w.]+|[^ ()+]", text))


def plainest(forms: Sequence[Formula], result: Figure, digits: int) -> int:
    """Of equal forms of a line, the first that a calculator can redo, as 1 - 0.999… cannot be."""
    if len(forms) == 1:
        return 0
    # A form with figures that are too small for a calculator comes last.
    in_reach = sys.float_info.min
    for extra, least in (
        (_FEW_EXTRA_DIGITS, in_reach),
        (_MOST_EXTRA_DIGITS, in_reach),
        (_FEW_EXTRA_DIGITS, 0),
    ):
        for position, form in enumerate(forms):
            values = (figure.value for figure in figures_in(form))
            sizes = [value.copy_abs() for value in values if value.is_normal(EXACT)]
            if min(sizes, default=1) >= least and _sharpened(form, result, digits, extra):
                return position
    return 0


def value_of(formula: Formula) -> Decimal:
    with calculating():
        value = Evaluator(_no_variables, is_decimal=True).evaluate(formula, "").item()
    return value if isinstance(value, Decimal) else Decimal(value)


def figures_in(formula: Formula) -> list[Figure]:
    return [node.figure for node in nodes(formula) if isinstance(node, Number)]


def _no_variables(variable: Variable) -> NoReturn:
    raise TypeError(f"{variable.name} is not spelt out")


def _are_equal(left: Formula, right: Formula) -> bool:
    """Rounded figures may give an exact result, as in 0.944 - 0.944 = 0, but never the reverse."""
    a, b = value_of(left), value_of(right)
    is_result = isinstance(right, Number)
    figures = figures_in(right) if is_result else figures_in(left) + figures_in(right)
    has_a_rounded_figure = any(figure.rounded for figure in figures)
    return a == b and isinstance(a, Inexact) <= isinstance(b, Inexact) and not has_a_rounded_figure


def _sharpened(part: Formula, result: Figure, digits: int, most: int) -> Formula | None:
    """With the fewest extra digits that give the result: -ln(0.5004) ≈ 0.692, not -ln(0.500)."""
    can_grow = any(figure.full is not None for figure in figures_in(part))
    for extra in range(most + 1 if can_grow else 1):
        longer = _longer(part, extra) if extra else part
        may_be_half = not any(figure.full is not None for figure in figures_in(longer))
        if _gives(value_of(longer), result, digits, may_be_half=may_be_half):
            return longer
    return None


def _gives(value: Decimal, result: Figure, digits: int, *, may_be_half: bool) -> bool:
    """On a half, a reader cannot tell which way it goes, so another digit is better."""
    if not value.is_finite() or not result.value.is_finite():
        return value == result.value
    last = int(result.value.as_tuple().exponent)
    # A result that is shown in full has lost its trailing zeros.
    is_trimmed = not result.rounded or not result.value
    half = Decimal("0.5").scaleb(min(last, -digits) if is_trimmed else last, EXACT)
    gap = EXACT.subtract(value, result.value).copy_abs()
    return gap < half or (gap == half and may_be_half)


def _longer(formula: Formula, extra: int) -> Formula:
    if isinstance(formula, Number):
        return Number(formula.figure.longer(extra))
    return with_parts(formula, lambda part: _longer(part, extra))
