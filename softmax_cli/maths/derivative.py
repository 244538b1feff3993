"""The chain rule over a formula's tree, from its result back to each variable in it.

Each part is handed its `gradient`: the derivative of the loss in that part, entry by entry.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, NoReturn

from softmax_cli import limits
from softmax_cli.maths.arithmetic import EXACT, Array
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Entry,
    Formula,
    Function,
    Named,
    Number,
    Reduce,
    Sum,
    absolute,
    entries_in,
    exp,
    ln,
    logistic,
    maximum,
    over,
    power,
    signum,
    sqrt,
    step,
    tanh,
    times,
    weigh,
)
from softmax_cli.maths.product import IsUnbounded, Product, added_up, decimal
from softmax_cli.maths.variable import Symbol, Variable


class TooLarge(Exception):
    """The derivative has grown past the limit."""


def _needs_a_whole_row(values: Array) -> NoReturn:
    raise TypeError("this function is written out as a stage before it is worked")


softmax_row = Function(_needs_a_whole_row, Symbol("softmax", r"\mathrm{softmax}"))


def exponents_of_log_sum_exp(formula: Formula) -> Formula | None:
    """The x of ln Σ e^x, along a row."""
    match formula:
        case Call(outer, (Reduce("j", Call(inner, (x,)), True),)) if (outer, inner) == (ln, exp):
            return x
    return None


class ChainRule(NamedTuple):
    varies: Callable[[Variable], bool]
    is_unbounded: IsUnbounded

    def backward(
        self, formula: Formula, gradient: Product, result: Formula | None = None
    ) -> Iterator[tuple[Variable, Product]]:
        """Each use of a variable, with its term. `result` stands for the formula's own value."""
        if sum(factor.size for factor, _ in gradient.factors.values()) > limits.DERIVATIVE_SIZE:
            raise TooLarge
        if isinstance(formula, Entry):
            yield formula.variable, gradient
            return
        for part, term in self._to_its_parts(formula, gradient, result or formula):
            if self._is_varying(part):
                yield from self.backward(part, self._unbroadcast(term, formula, part))

    def through_a_softmax(self, probabilities: Formula, gradient: Product) -> Product:
        """s × (g - Σ s × g). What is the same for the whole row stays outside."""
        own, outside = gradient.split_along("j")
        mean = own.weighed_by(probabilities).summed("j", probabilities.axes["j"], self.is_unbounded)
        gap = added_up([own, mean.scaled(-1)], self.is_unbounded)
        return outside.scaled(bool(own.factors)).weighed_by(probabilities).times(gap)

    def _is_varying(self, formula: Formula) -> bool:
        return any(self.varies(entry.variable) for entry in entries_in(formula))

    def _unbroadcast(self, term: Product, whole: Formula, part: Formula) -> Product:
        """A part that is repeated along an axis gets the sum along it."""
        for subscript, axis in whole.axes.items():
            if subscript not in part.axes and not axis.is_singleton_batch:
                term = term.summed(subscript, axis, self.is_unbounded)
        return term

    def _to_its_parts(
        self, formula: Formula, gradient: Product, result: Formula
    ) -> list[tuple[Formula, Product]]:
        if exponents := exponents_of_log_sum_exp(formula):
            return [(exponents, gradient.weighed_by(softmax_row(exponents)))]
        match formula:
            case Sum(terms):
                return [(term, gradient.scaled(-1 if sign == "-" else 1)) for sign, term in terms]
            case Named(body=body) | Reduce(body=body, is_total=True):
                return [(body, gradient)]
            case Reduce(subscript, body):
                return [(body, gradient.weighed_by(_max_derivative(subscript, body)))]
            case Call(function, (x,)) if function is softmax_row:
                return [(x, self.through_a_softmax(result, gradient))]
            case Call(function, (x,)):
                return [(x, gradient.times(_derivative(function, x, result)))]
            case Call(function, (left, right)):
                derivatives = _derivatives(function, left, right, gradient, result)
                return list(zip((left, right), derivatives, strict=True))
        return []


def _max_derivative(subscript: str, body: Formula) -> Formula:
    """Entries that tie for the largest share its derivative evenly."""
    is_largest = 1 - step(Reduce(subscript, body, is_total=False) - body)
    return is_largest / Reduce(subscript, is_largest)


def _derivative(function: Function, x: Formula, result: Formula) -> Formula:
    return {
        exp: result,
        sqrt: 1 / (2 * result),
        tanh: 1 - power(result, 2),
        logistic: result * (1 - result),
        absolute: signum(x),
        ln: 1 / x,
        LOGS["2"]: 1 / (x * ln(2)),
        LOGS["10"]: 1 / (x * ln(10)),
    }[function]


def _derivatives(
    function: Function, left: Formula, right: Formula, gradient: Product, result: Formula
) -> tuple[Product, Product]:
    if function is times:
        return gradient.times(right), gradient.times(left)
    if function is weigh:
        return gradient.times(right), gradient.weighed_by(left)
    if function is over:
        return gradient.over(right), gradient.scaled(-1).times(left).times(right, -2)
    if function is maximum:
        # Only as a hinge has it, max(0, x).
        return gradient.scaled(0), gradient.times(step(right))
    assert function is power
    in_the_base = gradient.times(right).times(_one_power_lower(left, right))
    return in_the_base, gradient.times(result).times(ln(left))


def _one_power_lower(base: Formula, exponent: Formula) -> Formula:
    match exponent:
        case Number(figure):
            lower = EXACT.subtract(figure.value, 1)
        case Sum((("-", Number(figure)),)):
            lower = EXACT.subtract(-1, figure.value)
        case _:
            return power(base, exponent - 1)
    return base if lower == 1 else power(base, decimal(lower)) if lower else decimal(lower + 1)
