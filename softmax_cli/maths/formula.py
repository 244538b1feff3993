"""A formula in index notation. It is written once, and then evaluated, spelt out and printed.

    total("i", x["ni"] * W["ij"]) + b["j"]

Each subscript stands for an axis. This is no algebra system: a formula is never rearranged.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, reduce
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from softmax_cli.maths import arithmetic
from softmax_cli.maths.arithmetic import Array
from softmax_cli.maths.figures import Figure
from softmax_cli.maths.variable import Axis, Symbol, Variable

Operand: TypeAlias = "Formula | int | float"
Sign: TypeAlias = Literal["+", "-"]
Terms: TypeAlias = "tuple[tuple[Sign, Formula], ...]"

# What people round before they add it up.
EACH_TERM = "each term"


class Formula:
    @cached_property
    def axes(self) -> Mapping[str, Axis]:
        """The axis of each subscript that is free, and so not summed away."""
        axes = {name: axis for part in parts_of(self) for name, axis in part.axes.items()}
        match self:
            case Entry(variable, subscripts):
                axes = dict(zip(subscripts, variable.axes, strict=True))
            case Reduce(subscript):
                del axes[subscript]
            case Pad(subscript, axis=axis):
                axes[subscript] = axis
            case Delta(subscripts, axis):
                axes = dict.fromkeys(subscripts, axis)
            case Computed(gives=gives):
                axes = {name: axes[name] for name in gives}
        return axes

    @cached_property
    def size(self) -> int:
        """How many parts it has when it is written out, itself among them."""
        return 1 + sum(part.size for part in parts_of(self))

    def __add__(self, other: Operand) -> "Formula":
        return Sum((*terms_of(self), ("+", _formula(other))))

    def __sub__(self, other: Operand) -> "Formula":
        return Sum((*terms_of(self), ("-", _formula(other))))

    def __neg__(self) -> "Formula":
        return Sum((("-", self),))

    def __mul__(self, other: Operand) -> "Formula":
        return times(self, other)

    def __truediv__(self, other: Operand) -> "Formula":
        return over(self, other)

    def __radd__(self, other: Operand) -> "Formula":
        return _formula(other) + self

    def __rsub__(self, other: Operand) -> "Formula":
        return _formula(other) - self

    def __rmul__(self, other: Operand) -> "Formula":
        return times(other, self)

    def __rtruediv__(self, other: Operand) -> "Formula":
        return over(other, self)


class Function(NamedTuple):
    """It evaluates entry by entry. One that is never printed needs no name."""

    evaluate: Callable[..., Array]
    name: Symbol = Symbol("", "")

    def __call__(self, *operands: Operand) -> Formula:
        return Call(self, tuple(map(_formula, operands)))


@dataclass(eq=False, repr=False)
class Number(Formula):
    figure: Figure


@dataclass(eq=False, repr=False)
class Entry(Formula):
    variable: Variable
    subscripts: str


@dataclass(eq=False, repr=False)
class Sum(Formula):
    terms: Terms


@dataclass(eq=False, repr=False)
class Call(Formula):
    function: Function
    operands: tuple[Formula, ...]


@dataclass(eq=False, repr=False)
class Reduce(Formula):
    """The total, or the largest, along one subscript."""

    subscript: str
    body: Formula
    is_total: bool = True

    @property
    def is_over_a_matrix(self) -> bool:
        """Whether it is the outer of two that go through one matrix."""
        match self:
            case Reduce("i", Reduce("j", _, is_total)):
                return is_total == self.is_total
        return False


@dataclass(eq=False, repr=False)
class Pad(Formula):
    """The body at `subscript + offset`, along another axis. Past either end it is `fill`."""

    subscript: str
    body: Formula
    offset: int
    axis: Axis
    fill: int = 1


@dataclass(eq=False, repr=False)
class Delta(Formula):
    """1 where its two subscripts have the same index or, with one, where that has `index`."""

    subscripts: str
    axis: Axis
    index: int = 0

    def is_one(self, at: Mapping[str, int]) -> bool:
        first, second, *_ = *(at[each] for each in self.subscripts), self.index
        return first == second


@dataclass(eq=False, repr=False)
class Computed(Formula):
    """A plain function of whole arrays, for what is no formula, such as top-k."""

    evaluate: Callable[..., Array]
    # The axes of the operands and of the result, as in "nj" and "n".
    takes: str
    gives: str
    operands: tuple[Formula, ...]


@dataclass(eq=False, repr=False)
class Named(Formula):
    """A part with a name of its own, which a heading prints in its place."""

    symbol: Symbol
    body: Formula


@dataclass(eq=False, repr=False)
class Roundable(Formula):
    """A part that some people work with a rounded `figure`. `by_hand` says which that is."""

    figure: str
    body: Formula


@dataclass(eq=False, repr=False)
class Tagged(Formula):
    """A term with a few words on where it comes from."""

    body: Formula
    tag: str


def _weighted(weights: Array, values: Array) -> Array:
    return np.asarray(weights * np.where(weights == 0, 0, values))


def _log_to(base: int) -> Function:
    def evaluate(values: Array) -> Array:
        of_the_base = arithmetic.ln(arithmetic.like(values, base))
        return arithmetic.divide(arithmetic.ln(values), of_the_base)

    return Function(evaluate, Symbol(f"log{base}", rf"\log_{{{base}}}"))


times, over = Function(np.multiply), Function(arithmetic.divide)
# The same quotient, written close up as one number is: 1/2.
fraction = Function(arithmetic.divide, Symbol("/", "/"))
power = Function(arithmetic.power)
# A product in which a weight of 0 leaves its term out, even if that is infinite.
weigh = Function(_weighted)
exp, sqrt = Function(arithmetic.exp), Function(arithmetic.sqrt)
ln = Function(arithmetic.ln, Symbol("ln", r"\ln"))
LOGS = {"e": ln, "2": _log_to(2), "10": _log_to(10)}
tanh = Function(arithmetic.tanh, Symbol("tanh", r"\tanh"))
maximum = Function(lambda *values: reduce(np.maximum, values), Symbol("max", r"\max"))
step = Function(lambda z: arithmetic.like(z, 0) + (z > 0), Symbol("step", r"\mathrm{step}"))
absolute = Function(arithmetic.absolute, Symbol("abs", r"\mathrm{abs}"))
signum = Function(arithmetic.sign, Symbol("sign", r"\mathrm{sign}"))
logistic = Function(arithmetic.logistic, Symbol("sigmoid", r"\mathrm{sigmoid}"))


def total(subscript: str, body: Formula) -> Formula:
    return Reduce(subscript, body)


def with_roundable_terms(formula: Formula) -> Formula:
    """The terms of its sums are worked out one by one, and so may be rounded."""
    match formula:
        case Named():
            return formula
        case Reduce(subscript, body, True) if not isinstance(body, Entry):
            return Reduce(subscript, Roundable(EACH_TERM, with_roundable_terms(body)))
    return with_parts(formula, with_roundable_terms)


def largest(subscript: str, body: Formula) -> Formula:
    return Reduce(subscript, body, is_total=False)


def argmax(scores: Formula) -> Formula:
    """For each row. In a tie, the first."""
    return Computed(lambda rows: arithmetic.leaders(rows).argmax(axis=-1), "nj", "n", (scores,))


def row_by_row(evaluate: Callable[..., Array], *operands: Formula) -> Formula:
    return Computed(evaluate, "nj", "nj", operands)


def number(value: int | float) -> Number:
    return Number(Figure(str(value), Decimal(str(value))))


def the_constant_e() -> Formula:
    return Named(Symbol("e", "e"), exp(1))


def _formula(operand: Operand) -> Formula:
    return operand if isinstance(operand, Formula) else number(operand)


def terms_of(formula: Formula) -> Terms:
    return formula.terms if isinstance(formula, Sum) else (("+", formula),)


def parts_of(formula: Formula) -> tuple[Formula, ...]:
    match formula:
        case Sum(terms):
            return tuple(term for _, term in terms)
        case Call(_, operands) | Computed(operands=operands):
            return operands
        case (
            Reduce(body=body)
            | Pad(body=body)
            | Named(body=body)
            | Tagged(body=body)
            | Roundable(body=body)
        ):
            return (body,)
    return ()


def with_parts(formula: Formula, change: Callable[[Formula], Formula]) -> Formula:
    """The same formula, with each of its own parts changed."""
    match formula:
        case Sum(terms):
            return Sum(tuple((sign, change(term)) for sign, term in terms))
        case Call() | Computed():
            return replace(formula, operands=tuple(map(change, formula.operands)))
        case Reduce() | Pad() | Named() | Tagged() | Roundable():
            return replace(formula, body=change(formula.body))
    return formula


def with_i_for_j(formula: Formula) -> Formula:
    """The same formula, with those two subscripts changing places."""
    swap = str.maketrans("ij", "ji")
    match formula := with_parts(formula, with_i_for_j):
        case Entry() | Delta():
            return replace(formula, subscripts=formula.subscripts.translate(swap))
        case Reduce():
            return replace(formula, subscript=formula.subscript.translate(swap))
    return formula


def without_roundables(formula: Formula) -> Formula:
    """With nothing set apart to be rounded."""
    if isinstance(formula, Roundable):
        return without_roundables(formula.body)
    return with_parts(formula, without_roundables)


def by_hand(formula: Formula) -> Formula:
    """With each figure that people round named: e in a power, 1/b in a / b, or else the part."""
    if not isinstance(formula, Roundable):
        return with_parts(formula, by_hand)
    name = Symbol(formula.figure, "")
    match formula.body:
        case term if formula.figure == EACH_TERM:
            return Named(name, by_hand(term))
        case Call(function, (exponent,)) if function is exp:
            return exp(exponent * ln(Named(name, exp(1))))
        case Call(function, (top, bottom)) if function is over:
            return top * Named(name, 1 / bottom)
    return Named(name, formula.body)


def nodes(formula: Formula) -> Iterator[Formula]:
    yield formula
    for part in parts_of(formula):
        yield from nodes(part)


def entries_in(formula: Formula) -> list[Entry]:
    return [node for node in nodes(formula) if isinstance(node, Entry)]
