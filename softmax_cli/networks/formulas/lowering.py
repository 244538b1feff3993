"""A formula as it was written, in index notation. Arrays line up by what their axes are."""

from math import prod
from typing import NamedTuple

from softmax_cli.core.definition import Constant, Definition, Expression, Operation, Reference
from softmax_cli.core.graph import Graph
from softmax_cli.errors import InputError
from softmax_cli.maths.derivative import softmax_row
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Delta,
    Entry,
    Formula,
    Function,
    Named,
    Reduce,
    absolute,
    exp,
    ln,
    logistic,
    over,
    power,
    sqrt,
    tanh,
    total,
    weigh,
    with_parts,
)
from softmax_cli.maths.product import IsUnbounded, decimal
from softmax_cli.maths.variable import Axis, applied
from softmax_cli.networks.formula_names import value_named
from softmax_cli.ops.logarithm import at_target
from softmax_cli.ops.loss import is_hard

_ENTRY_BY_ENTRY: dict[str, Function] = {
    "ln": ln,
    "log2": LOGS["2"],
    "log10": LOGS["10"],
    "exp": exp,
    "sqrt": sqrt,
    "abs": absolute,
    "tanh": tanh,
    "sigmoid": logistic,
}
TARGET = "target"


def within_a_sample(formula: Formula) -> dict[str, Axis]:
    return {each: formula.axes[each] for each in "ij" if each in formula.axes}


def for_each(axes: dict[str, Axis]) -> str:
    """As in "a number for each unit and class"."""
    return "a number for each " + " and ".join(axis.noun for axis in axes.values())


class Lowering(NamedTuple):
    net: Graph
    definition: Definition
    is_unbounded: IsUnbounded

    def of(self, expression: Expression) -> Formula:
        match expression:
            case Constant(value):
                return decimal(value)
            case Reference():
                return self._reference(expression)
            case Operation("^", (Reference("e", typed_index=None), exponent)):
                return exp(self.of(exponent))
            case Operation(operands=(left, right)):
                return self._binary(expression, self.of(left), self.of(right))
        return self._unary(expression, self.of(expression.operands[0]))

    def _binary(self, operation: Operation, left: Formula, right: Formula) -> Formula:
        first, second = within_a_sample(left), within_a_sample(right)
        if first and second and first != second:
            raise self.definition.error(
                f"the left side has {for_each(first)}, and the right {for_each(second)}. "
                f"{operation.name} goes entry by entry, so they must match.",
                operation.column,
            )
        match operation.name:
            case "+":
                return left + right
            case "-":
                return left - right
            case "/":
                return left / right
            case "^":
                return power(left, right)
        if self.is_unbounded(right):
            return weigh(left, right)
        return weigh(right, left) if self.is_unbounded(left) else left * right

    def _unary(self, operation: Operation, operand: Formula) -> Formula:
        name, own = operation.name, within_a_sample(operand)
        if name == "-":
            return -operand
        if name in _ENTRY_BY_ENTRY:
            return _ENTRY_BY_ENTRY[name](operand)
        if name == "softmax" and len(own) != 1:
            fault = "softmax takes a list, such as a number for each class."
            raise self.definition.error(fault, operation.column)
        if name == "softmax":
            return softmax_row(operand)
        axes, reduced = own or operand.axes, operand
        for each in reversed(list(axes)):
            reduced = Reduce(each, reduced, is_total=name != "max")
        count = prod(axis.size for axis in axes.values())
        return reduced / count if name == "mean" and count > 1 else reduced

    def _reference(self, reference: Reference) -> Formula:
        value = value_named(self.net, reference.name)
        assert value
        if reference.typed_index is None:
            return value
        try:
            return self._entry(value, reference.typed_index.strip())
        except InputError as error:
            fault = f"{reference.name}[…]: {error.fault}"
            raise self.definition.error(fault, reference.column) from None

    def _entry(self, value: Formula, index: str) -> Formula:
        own = within_a_sample(value)
        if not (own and isinstance(value, Entry)):
            raise InputError("it is one number. An index names a class, and never a sample.")
        stage = self.net[value.variable.name]
        if index == TARGET:
            if [*own.values()] != [self.net.result.axes[1]]:
                raise InputError(f"the target is a class, and this has {for_each(own)}.")
            if not is_hard(self.net[TARGET]):
                raise InputError("the target has shares, and no one class. Write sum(y*…).")
            return at_target(stage, self.net[TARGET])
        subscripts = [each for each in stage.in_view(tuple(value.subscripts)) if each in own]
        typed = [index] if index in (own["j"].names or ()) else index.split(",")
        if len(typed) != len(subscripts):
            wanted = " and ".join(own[each].noun for each in subscripts)
            raise InputError(f"give its {wanted}. An index never names a sample.")
        picked: Formula = value
        shown = []
        for each, text in zip(subscripts, typed, strict=True):
            axis = own[each]
            place = self.definition.read_index(axis, text.strip())
            picked = total(each, weigh(Delta(each, axis, place), picked))
            shown.append(
                axis.unique_name_of(place) if axis.fits_in_maths else axis.number_of(place)
            )
        return Named(stage.symbol.indexed(*shown), picked)


def with_log_probabilities(net: Graph, formula: Formula) -> Formula:
    """ln p is taken from its own stage, which has it even where p is too small for a double."""
    if isinstance(formula, Call) and "log_probabilities" in net:
        for base, log in LOGS.items():
            if formula.function is log and (nats := _ln_of(net, formula.operands[0])):
                return nats if log is ln else nats / ln(int(base))
    return with_parts(formula, lambda part: with_log_probabilities(net, part))


def _ln_of(net: Graph, formula: Formula) -> Formula | None:
    """Of p, of one entry of it, or of a quotient with one of those."""
    match formula:
        case Entry(variable, subscripts) if variable is net.result:
            return net["log_probabilities"][subscripts]
        case Named(symbol, Reduce(subscript, Call(_, (only, entry)))) if logs := _ln_of(net, entry):
            return Named(applied("ln", symbol), total(subscript, weigh(only, logs)))
        case Call(function, operands) if function is over:
            known = [_ln_of(net, each) for each in operands]
            if not any(known):
                return None
            top, bottom = (
                logs or ln(with_log_probabilities(net, each))
                for logs, each in zip(known, operands, strict=True)
            )
            return top - bottom
    return None
