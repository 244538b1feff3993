"""The chain rule over a formula's tree, from its result back to each variable in it.

Each part is handed its `gradient`: the derivative of the loss in that part, entry by entry.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from operator import mul
from typing import Any, NamedTuple, NoReturn, TypeAlias

import numpy as np

from softmax_cli import limits
from softmax_cli.maths.arithmetic import EXACT, Array, Inexact, like, quotient
from softmax_cli.maths.figures import Notation
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Computed,
    Delta,
    Entry,
    Formula,
    Function,
    Named,
    Number,
    Reduce,
    Sign,
    Sum,
    absolute,
    entries_in,
    exp,
    ln,
    logistic,
    maximum,
    number,
    over,
    parts_of,
    power,
    signum,
    sqrt,
    step,
    tanh,
    times,
    total,
    weigh,
)
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import Axis, Symbol, Variable, applied

# Whether a formula may be infinite, as a logarithm or a masked logit is.
IsUnbounded: TypeAlias = Callable[[Formula], bool]


def structure(part: Any) -> Hashable:
    """The same for formulas that are written the same."""
    if isinstance(part, Formula):
        values = (getattr(part, each.name) for each in fields(part))  # type: ignore[arg-type]
        return type(part), *map(structure, values)
    return tuple(map(structure, part)) if type(part) is tuple else part


def decimal(value: Decimal) -> Number:
    return Number(Notation().unabridged(value))


@dataclass(frozen=True)
class Product:
    coefficient: Fraction = Fraction(1)
    # By structure: each factor and its power, which is negative for a divisor.
    factors: Mapping[Hashable, tuple[Formula, int]] = field(default_factory=dict)
    # Whether a factor of 0 makes it 0, whatever it is divided by.
    is_weighed: bool = False

    def times(self, factor: Formula, exponent: int = 1) -> "Product":
        match factor:
            case Number(figure) | Named(body=Number(figure)) if figure.value == 1:
                return self
            case Entry(variable) if variable.is_always_one:
                return self
            case Number(figure) if figure.value or exponent > 0:
                return self.scaled(Fraction(figure.value) ** exponent)
            case Sum((("-", size),)):
                return self.scaled(Fraction(-1) ** exponent).times(size, exponent)
            case Call(function, (left, right)) if function in (times, weigh, over):
                own = replace(self, is_weighed=self.is_weighed or function is weigh)
                of_the_right = -exponent if function is over else exponent
                return own.times(left, exponent).times(right, of_the_right)
            case Call(function, (base, Number(figure))) if (
                function is power and figure.value in _SMALL
            ):
                if not isinstance(base, Number | Call):
                    return self.times(base, exponent * int(figure.value))
        key = structure(factor)
        exponent += self.factors.get(key, (factor, 0))[1]
        factors = {**self.factors, key: (factor, exponent)}
        return replace(self, factors={key: each for key, each in factors.items() if each[1]})

    def over(self, divisor: Formula) -> "Product":
        return self.times(divisor, -1)

    def weighed_by(self, weight: Formula) -> "Product":
        return replace(self.times(weight), is_weighed=True)

    def scaled(self, by: Fraction | int) -> "Product":
        return replace(self, coefficient=self.coefficient * by)

    def split_along(self, subscript: str) -> tuple["Product", "Product"]:
        """The factors that vary along it, and the others with the coefficient."""
        inside = {key: each for key, each in self.factors.items() if subscript in each[0].axes}
        outside = {key: each for key, each in self.factors.items() if key not in inside}
        return Product(factors=inside, is_weighed=self.is_weighed), replace(self, factors=outside)

    def summed(self, subscript: str, axis: Axis, is_unbounded: IsUnbounded) -> "Product":
        """Along one subscript. What does not vary along it stays outside the sum."""
        inside, outside = self.split_along(subscript)
        if not inside.factors:
            return self.scaled(axis.size)
        return outside.times(total(subscript, inside.size(is_unbounded)))

    def size(self, is_unbounded: IsUnbounded) -> Formula:
        """As a formula, without its sign."""
        top, bottom = _as_figures(abs(self.coefficient))
        unbounded: list[Formula] = []
        for factor, exponent in sorted(self.factors.values(), key=lambda each: _turn(each[0])):
            raised = factor if abs(exponent) == 1 else power(factor, abs(exponent))
            (bottom if exponent < 0 else unbounded if is_unbounded(factor) else top).append(raised)
        if top and (unbounded or (self.is_weighed and any(each.axes for each in bottom))):
            return weigh(_multiplied(top), _divided(unbounded, bottom))
        return _divided(top + unbounded, bottom)


# Powers that are taken apart, so that T^2 / T is T.
_SMALL = (2, 3)


def _turn(factor: Formula) -> tuple[bool, bool]:
    """Single numbers are written first, and a Σ last."""
    return isinstance(factor, Reduce), bool(factor.axes)


def _as_figures(coefficient: Fraction) -> tuple[list[Formula], list[Formula]]:
    """0.02 is a factor, and 2/3 a factor and a divisor."""
    top, bottom = Decimal(coefficient.numerator), Decimal(coefficient.denominator)
    if not isinstance(ratio := quotient(top, bottom), Inexact):
        top, bottom = ratio, Decimal(1)
    return [decimal(top)] * (top != 1), [decimal(bottom)] * (bottom != 1)


def _multiplied(factors: list[Formula]) -> Formula:
    return reduce(mul, factors) if factors else number(1)


def _divided(top: list[Formula], bottom: list[Formula]) -> Formula:
    return _multiplied(top) / _multiplied(bottom) if bottom else _multiplied(top)


def collected(terms: Iterable[Product]) -> list[Product]:
    """With like terms added up, and none that is 0."""
    like: dict[Hashable, Product] = {}
    for term in terms:
        key = frozenset((key, exponent) for key, (_, exponent) in term.factors.items())
        earlier = like[key].coefficient if key in like else 0
        like[key] = replace(term, coefficient=term.coefficient + earlier)
    return [term for term in like.values() if term.coefficient]


def added_up(terms: Iterable[Product], is_unbounded: IsUnbounded) -> Formula:
    """What is subtracted comes last. A weight that all the terms share is taken out."""
    terms = collected(terms)
    if weight := _shared_weight(terms):
        return weigh(weight, added_up((term.over(weight) for term in terms), is_unbounded))
    signed: list[tuple[Sign, Formula]] = [
        ("-" if term.coefficient < 0 else "+", term.size(is_unbounded))
        for term in sorted(terms, key=lambda term: term.coefficient < 0)
    ]
    if len(signed) == 1 and signed[0][0] == "+":
        return signed[0][1]
    return Sum(tuple(signed)) if signed else number(0)


def _shared_weight(terms: list[Product]) -> Formula | None:
    """As y is in a loss that looks only at the target. Most entries then have no line to work."""
    if len(terms) < 2 or not all(term.is_weighed for term in terms):
        return None
    shared = (
        factor
        for key, (factor, _) in terms[0].factors.items()
        if isinstance(factor, Entry | Delta) and "j" in factor.axes
        if all(term.factors.get(key, (factor, 0))[1] == 1 for term in terms)
    )
    return next(shared, None)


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
        weighed = Product().weighed_by(probabilities).times(own.size(self.is_unbounded))
        mean = weighed.summed("j", probabilities.axes["j"], self.is_unbounded)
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
            case Reduce():
                return [_through_a_max(formula, gradient)]
            case Call(function, (x,)) if function is softmax_row:
                return [(x, self.through_a_softmax(result, gradient))]
            case Call(function, (x,)):
                return [(x, gradient.times(_derivative(function, x, result)))]
            case Call(function, (left, right)):
                derivatives = _derivatives(function, left, right, gradient, result)
                return list(zip((left, right), derivatives, strict=True))
        return []


def _through_a_max(largest: Reduce, gradient: Product) -> tuple[Formula, Product]:
    """Entries that tie for the largest share its derivative evenly, in a whole matrix too."""
    along, (body,) = "ij" if largest.is_over_a_matrix else largest.subscript, parts_of(largest)
    body = parts_of(body)[0] if largest.is_over_a_matrix else body
    own = "".join(each for each in "nij" if each in body.axes)

    def one_for_the_largest(values: Array) -> Array:
        gaps = values - values.max(axis=tuple(range(-len(along), 0)), keepdims=True)
        return np.where(gaps == 0, like(values, 1), like(values, 0))

    indicator = Computed(one_for_the_largest, own, own, (body,))
    is_max: Formula = Named(applied("is_max", as_symbol(body)), indicator)
    count = reduce(lambda inner, subscript: total(subscript, inner), along[::-1], is_max)
    return body, gradient.weighed_by(is_max / count)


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
