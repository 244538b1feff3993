"""A person's formula in index notation, with a step before it for each sum that it repeats."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from math import prod
from typing import NamedTuple

from softmax_cli.core.definition import Constant, Definition, Expression, Operation, Reference
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage, Topic, Wording, intermediate
from softmax_cli.errors import InputError
from softmax_cli.maths.derivative import (
    IsUnbounded,
    decimal,
    exponents_of_log_sum_exp,
    softmax_row,
    structure,
)
from softmax_cli.maths.formula import (
    LOGS,
    Call,
    Computed,
    Delta,
    Entry,
    Formula,
    Function,
    Named,
    Reduce,
    absolute,
    entries_in,
    exp,
    largest,
    ln,
    logistic,
    nodes,
    over,
    power,
    sqrt,
    tanh,
    total,
    weigh,
    with_parts,
    with_roundable_terms,
)
from softmax_cli.maths.variable import Axis, Symbol, applied, symbol_for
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
BY_SAMPLE = " For one number for each sample, write {name}[sample] = […]."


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
        for one, other in (left, right), (right, left):
            self._refuse_a_list_for_the_samples(one, other, operation.column)
        if self.is_unbounded(right):
            return weigh(left, right)
        return weigh(right, left) if self.is_unbounded(left) else left * right

    def _refuse_a_list_for_the_samples(self, one: Formula, other: Formula, column: int) -> None:
        """With as many samples as classes, its length does not show which it was meant for."""
        samples, classes = self.net.result.shape
        if not (samples == classes > 1 and [*one.axes] == ["j"] and [*other.axes] == ["n"]):
            return
        ours, theirs = (
            self.net.with_sources(*(entry.variable.name for entry in entries_in(each)))
            for each in (one, other)
        )
        for stage in (self.net[name] for name in sorted(ours - theirs)):
            if stage.user_formula and stage.is_given and stage.axes:
                fault = (
                    f"{stage.name} has a number for each class, and multiplies one for each sample."
                )
                raise self.definition.error(fault + BY_SAMPLE.format(name=stage.name), column)

    def _unary(self, operation: Operation, operand: Formula) -> Formula:
        name, own = operation.name, within_a_sample(operand)
        if name == "-":
            return -operand
        if name == "log":
            return LOGS[self.net.problem.log_base](operand)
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
            raise self.definition.error(fault, reference.column, error.option) from None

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
            shown.append(axis.subscript_of(place))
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


class StageMaker:
    """A sum that has had its line once is not evaluated again."""

    def __init__(self, net: Graph) -> None:
        self.net = net
        # Each formula as it was written, which is how it is differentiated.
        self.written: dict[str, Formula] = {}
        # The stages that may be infinite.
        self.unbounded = {"log_probabilities"}
        self._made: dict[Hashable, Stage] = {}
        self._counts = Counter[tuple[Topic | None, str]]()

    def is_unbounded(self, formula: Formula) -> bool:
        """Whether it has a logarithm or a masked logit, which a factor of 0 is to drop."""
        return any(
            (isinstance(part, Call) and part.function in LOGS.values() and bool(entries_in(part)))
            or (isinstance(part, Entry) and part.variable.name in self.unbounded)
            for part in nodes(formula)
        )

    def stage(
        self,
        name: str,
        written: Formula,
        wording: Wording,
        user_formula: str,
        like: Stage | None = None,
    ) -> Stage:
        """It has the axes of its formula, or those of the stage that it is `like`.

        Its steps are in the graph, and it is the caller's to add.
        """
        axes = like[like.subscripts].axes if like else written.axes
        subscripts = like.subscripts if like else "".join(each for each in "nij" if each in axes)
        owner = Stage(name, subscripts, None, wording=wording, user_formula=user_formula)
        shown = self.set_apart(over_the_one_sample(written, subscripts), owner, like)
        evaluated = with_log_probabilities(self.net, shown)
        forms = [shown] if structure(shown) == structure(evaluated) else [shown, evaluated]
        matrices = (entry.variable for entry in entries_in(written) if entry.variable.is_matrix)
        return replace(
            owner,
            formula=with_roundable_terms(evaluated),
            wording=wording._replace(forms=forms, heading=written),
            axes=tuple(axes[each] for each in subscripts),
            is_transposed=len(subscripts) > 1 and any(each.is_transposed for each in matrices),
        )

    def set_apart(self, formula: Formula, owner: Stage, like: Stage | None = None) -> Formula:
        """With each sum in a step, if it is within another or is the same in several lines."""
        lines = _varying_in(like[like.subscripts] if like else formula)
        return self._within(self._written_out(formula), owner, lines, is_in_a_sum=False)

    def _within(
        self, formula: Formula, owner: Stage, lines: set[str], is_in_a_sum: bool
    ) -> Formula:
        recurse = partial(self._within, owner=owner, lines=lines, is_in_a_sum=is_in_a_sum)
        match formula:
            case Named(symbol, Computed() as body):
                return self._unwritten(symbol, with_parts(body, recurse))
            case Named():
                return formula
            case Call(function) if function is softmax_row:
                return self._step(formula, "softmax", owner)
            case Call() if not self.net.problem.is_decimal and (
                z := exponents_of_log_sum_exp(formula)
            ):
                z_max = self._step(largest("j", z), "max", owner)
                return z_max + ln(recurse(total("j", exp(z - z_max))))
            case Reduce(each, body, is_total) if not body.axes[each].is_singleton_batch:
                if is_in_a_sum or _varying_in(formula) < lines or structure(formula) in self._made:
                    return self._step(formula, "sum" if is_total else "max", owner)
                is_in_a_sum = not formula.is_over_a_matrix
                return with_parts(formula, partial(recurse, is_in_a_sum=is_in_a_sum))
        return with_parts(formula, recurse)

    def _unwritten(self, symbol: Symbol, formula: Formula) -> Entry:
        """A step that is no arithmetic, and so has no line. It compares unrounded values."""
        if symbol.plain not in self.net:
            subscripts = "".join(each for each in "nij" if each in formula.axes)
            self.net.add(intermediate(symbol.plain, subscripts, formula, symbol))
        return self.net[symbol.plain][self.net[symbol.plain].subscripts]

    def _written_out(self, formula: Formula) -> Formula:
        """Exact decimals have room for any power of e. In floats the largest is taken off first."""
        if isinstance(formula, Call) and formula.function is softmax_row:
            (x,) = formula.operands
            exponentials = exp(x if self.net.problem.is_decimal else x - largest("j", x))
            return exponentials / total("j", exponentials)
        return formula

    def _step(self, formula: Formula, kind: str, owner: Stage) -> Entry:
        key = structure(formula)
        if key not in self._made:
            self._counts[owner.wording.topic, kind] += 1
            count = self._counts[owner.wording.topic, kind]
            symbol = symbol_for(kind if count == 1 else f"{kind} {count}")
            wording = Wording(symbol, f"the {kind}", owner.wording.topic)
            name = f"{kind} {count} in {owner.name}"
            step = self.stage(name, formula, wording, owner.user_formula)
            self._made[key] = self.net.add(replace(step, visibility="hidden"))
        step = self._made[key]
        return step[step.subscripts]


def over_the_one_sample(formula: Formula, subscripts: str) -> Formula:
    """For a stage with no axis of samples. Such a sum is never printed."""
    return total("n", formula) if "n" in formula.axes and "n" not in subscripts else formula


def _varying_in(formula: Formula) -> set[str]:
    return {each for each, axis in formula.axes.items() if not axis.is_singleton_batch}
