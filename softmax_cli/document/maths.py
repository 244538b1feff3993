"""Arithmetic as a small tree, which each format sets in its own way."""

from decimal import Decimal
from typing import NamedTuple, TypeAlias

from softmax_cli.core.problem import LogBase
from softmax_cli.maths.arithmetic import (
    Inexact,
    calculating,
    hyperbolic_tangent,
    natural_log,
    power_of_e,
    quotient,
)
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.rounding import round_decimal


class Sum(NamedTuple):
    """Each term has its operator: "+" or "-", or "" for a first term that has none."""

    terms: tuple[tuple[str, "Expression"], ...]


class Product(NamedTuple):
    left: "Expression"
    right: "Expression"


class Quotient(NamedTuple):
    top: "Expression"
    bottom: "Expression"


class Exp(NamedTuple):
    power: "Expression"


class Log(NamedTuple):
    of: "Expression"
    base: LogBase = "e"


class Tanh(NamedTuple):
    of: Figure


class Max(NamedTuple):
    of: tuple[Figure, ...]


class Tagged(NamedTuple):
    """A figure with a few words on where it comes from."""

    figure: Figure
    tag: str


Expression: TypeAlias = Figure | Sum | Product | Quotient | Exp | Log | Tanh | Max | Tagged


def plus(*terms: Expression) -> Sum:
    return Sum(tuple(("+" if index else "", term) for index, term in enumerate(terms)))


def minus(left: Expression, right: Expression) -> Sum:
    return Sum((("", left), ("-", right)))


def negative(term: Expression) -> Sum:
    return Sum((("-", term),))


def running_total(*terms: Figure | Tagged) -> Sum:
    """A sum with the signs folded in: 0.32 - 0.18, for 0.32 + (-0.18)."""

    def folded(term: Figure | Tagged) -> tuple[str, Expression]:
        figure = term.figure if isinstance(term, Tagged) else term
        if figure.value >= 0:
            return "+", term
        size = figure.negated()
        return "-", term._replace(figure=size) if isinstance(term, Tagged) else size

    return Sum((("", terms[0]), *map(folded, terms[1:])))


def is_exactly(left: Expression, right: Expression) -> bool:
    """Whether `=` may stand between them: nothing is rounded, and the arithmetic holds."""
    with calculating():
        a, b = _value(left, taint=True), _value(right, taint=True)
    return not isinstance(a, Inexact) and not isinstance(b, Inexact) and a == b


def gives(expression: Expression, result: Figure, digits: int) -> bool:
    """Whether a calculator, fed the figures shown, gives the result shown."""
    with calculating():
        value = _value(expression, taint=False)
    return result.value in (value, round_decimal(value, digits))


def value_of(expression: Expression) -> Decimal:
    with calculating():
        return _value(expression, taint=False)


def _value(expression: Expression, taint: bool) -> Decimal:
    match expression:
        case Figure(_, value, rounded) | Tagged(Figure(_, value, rounded)):
            return Inexact(value) if rounded and taint else value
        case Sum(terms):
            signed = (-_value(t, taint) if sign == "-" else _value(t, taint) for sign, t in terms)
            result = sum(signed, Decimal(0))
            # Rounded figures that happen to cancel are still rounded.
            inexact = any(isinstance(_value(term, taint), Inexact) for _, term in terms)
            return Inexact(result) if inexact and result.is_finite() else result
        case Product(left, right):
            return _value(left, taint) * _value(right, taint)
        case Quotient(top, bottom):
            return quotient(_value(top, taint), _value(bottom, taint))
        case Exp(power):
            return power_of_e(_value(power, taint))
        case Log(of, base):
            nats = natural_log(_value(of, taint))
            return nats if base == "e" else quotient(nats, natural_log(Decimal(base)))
        case Tanh(of):
            return hyperbolic_tangent(_value(of, taint))
        case Max(of):
            return max(_value(figure, taint) for figure in of)
    raise AssertionError(expression)
