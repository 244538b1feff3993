"""A formula's values, in decimals or in floats, and where it has none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from softmax_cli.maths.arithmetic import Array, floats, times_matrix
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
    Pad,
    Reduce,
    Sum,
    Tagged,
    over,
    parts_of,
    power,
    sqrt,
    times,
    weigh,
)
from softmax_cli.maths.variable import Variable

_SUBSCRIPTS = "nij"
_PARTIAL = (over, sqrt, power, *LOGS.values())


class Evaluator(NamedTuple):
    """Any axes that stand before a variable's own hold many passes, and are carried along."""

    values_of: Callable[[Variable], Array]
    is_decimal: bool
    # What becomes of a named part, given its name, its values and their number of subscripts.
    keep: Callable[[str, Array, int], Array] | None = None

    def evaluate(self, formula: Formula, subscripts: str, at: Mapping[str, int] = {}) -> Array:
        """An axis for each subscript, 1 long where it makes no difference. `at` fixes others."""
        match formula:
            case Entry(variable, own):
                return _arranged(self.values_of(variable), own, subscripts, at)
            case Call(function, operands):
                arguments = [self.evaluate(each, subscripts, at) for each in operands]
                return np.asarray(function.evaluate(*arguments))
            case Sum(((sign, first), *others)):
                values = self.evaluate(first, subscripts, at)
                values = np.asarray(-values) if sign == "-" else values
                for sign, term in others:
                    join = np.subtract if sign == "-" else np.add
                    values = np.asarray(join(values, self.evaluate(term, subscripts, at)))
                return values
            case Number(figure):
                return self._constant(figure.value)
            case Reduce():
                return self._reduce(formula, subscripts, at)
            case Pad():
                return self._pad(formula, subscripts, at)
            case Delta(own, axis, index):
                indexes = (_arranged(np.arange(axis.size), each, subscripts, at) for each in own)
                left, right, *_ = *indexes, index
                one, zero = (self._constant(Decimal(each)) for each in (1, 0))
                return np.where(left == right, one, zero)
            case Computed(evaluate, takes, gives, operands):
                arguments = [self.evaluate(each, takes) for each in operands]
                return _arranged(evaluate(*arguments), gives, subscripts, at)
            case Named(symbol, body) if self.keep:
                return self.keep(symbol.plain, self.evaluate(body, subscripts, at), len(subscripts))
            case Named(body=body) | Tagged(body=body):
                return self.evaluate(body, subscripts, at)
        raise TypeError(formula)

    def _constant(self, value: Decimal) -> Array:
        return np.asarray(value if self.is_decimal else float(value))

    def _reduce(self, reduction: Reduce, subscripts: str, at: Mapping[str, int]) -> Array:
        inner, body = reduction.subscript, reduction.body
        if inner in subscripts or inner in at:
            # Within the sum, the subscript is the sum's own.
            outer, at = subscripts.replace(inner, ""), {c: n for c, n in at.items() if c != inner}
            return _arranged(self._reduce(reduction, outer, at), outer, subscripts, {})
        if reduction.is_total and not at and (factors := _as_matrices(body, inner, subscripts)):
            left = self.evaluate(factors[0], subscripts[0] + inner)
            right = self.evaluate(factors[1], inner + subscripts[1])
            return times_matrix(left, right)
        terms = self.evaluate(body, subscripts + inner, at)
        return np.asarray(terms.sum(axis=-1) if reduction.is_total else terms.max(axis=-1))

    def _pad(self, pad: Pad, subscripts: str, at: Mapping[str, int]) -> Array:
        moved, fill = pad.subscript, self._constant(Decimal(pad.fill))
        size = pad.body.axes[moved].size
        if moved in at:
            index = at[moved] + pad.offset
            is_inside = 0 <= index < size
            return self.evaluate(pad.body, subscripts, {**at, moved: index}) if is_inside else fill
        axis = subscripts.index(moved) - len(subscripts)
        values = np.moveaxis(self.evaluate(pad.body, subscripts, at), axis, 0)
        start, end = pad.offset, pad.offset + pad.axis.size
        if start < 0 or end > size:
            edge = np.broadcast_to(fill, values[:1].shape)
            values = np.concatenate([*[edge] * -start, values, *[edge] * (end - size)])
        values = values[max(start, 0) :][: pad.axis.size]
        return np.moveaxis(values, 0, subscripts.index(moved) - len(subscripts))


def _as_matrices(body: Formula, inner: str, subscripts: str) -> tuple[Formula, Formula] | None:
    """The two factors of a matrix product in order, so that its terms are never built."""
    if not (isinstance(body, Call) and body.function is times and len(subscripts) == 2):
        return None
    by_subscripts = {frozenset(factor.axes): factor for factor in body.operands}
    left, right = (by_subscripts.get(frozenset(outer + inner)) for outer in subscripts)
    return (left, right) if left and right else None


def _arranged(values: Array, own: str, subscripts: str, at: Mapping[str, int]) -> Array:
    if at:
        values = values[(..., *[at.get(each, slice(None)) for each in own])]
        own = "".join(each for each in own if each not in at)
    if own == subscripts:
        return values
    order, index = _arrangement(own, subscripts, values.ndim - len(own))
    return values.transpose(order)[index]


@cache
def _arrangement(
    own: str, subscripts: str, passes: int
) -> tuple[list[int], tuple[slice | None, ...]]:
    order = [*range(passes), *(passes + own.index(each) for each in subscripts if each in own)]
    new_axes = (slice(None) if each in own else None for each in subscripts)
    return order, (*[slice(None)] * passes, *new_axes)


def fault_in(formula: Formula, evaluator: Evaluator, weights: Sequence[Formula] = ()) -> str:
    """The innermost, as in "divides by 0". None counts where one of the `weights` is 0."""
    if isinstance(formula, Call) and formula.function is weigh:
        weight, body = formula.operands
        return fault_in(weight, evaluator, weights) or fault_in(body, evaluator, [*weights, weight])
    for part in parts_of(formula):
        if fault := fault_in(part, evaluator, weights):
            return fault
    if not (isinstance(formula, Call) and formula.function in _PARTIAL):
        return ""
    operands = [evaluator.evaluate(each, _SUBSCRIPTS) for each in formula.operands]
    for is_faulty, fault in _faults(formula.function, *operands):
        counts = (evaluator.evaluate(weight, _SUBSCRIPTS) != 0 for weight in weights)
        if np.any(is_faulty) and np.any(reduce(np.logical_and, counts, is_faulty)):
            return fault
    return ""


def _faults(
    function: Function, first: Array, second: Array | None = None
) -> Iterator[tuple[Array, str]]:
    if function is over:
        yield np.asarray(second == 0), "divides by 0"
    elif function is sqrt:
        yield first < 0, "takes the root of a negative number"
    elif second is not None:
        yield (first == 0) & (second < 0), "divides by 0"
        is_fraction = np.nan_to_num(floats(second) % 1) != 0
        yield (first < 0) & is_fraction, "raises a negative number to a fraction"
    else:
        yield first < 0, "takes the logarithm of a negative number"
        yield first == 0, "takes the logarithm of 0"
