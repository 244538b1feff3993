"""The words of an own loss's derivation: its formulas, each factor's derivative, and the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Stage
from softmax_cli.maths.derivative import ChainRule, Product, added_up, softmax_row
from softmax_cli.maths.formula import (
    Call,
    Computed,
    Delta,
    Entry,
    Formula,
    Named,
    Reduce,
    entries_in,
    nodes,
    over,
    parts_of,
    power,
    signum,
    step,
    times,
    weigh,
)
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import EQUALS, Symbol, joined
from softmax_cli.ops.gradient import derivative_symbol
from softmax_cli.ops.loss import is_hard, what_y_is
from softmax_cli.text import listed

Derivation: TypeAlias = tuple[str | Symbol, ...]
_DEFINITIONS = {
    step: "step is 1 above 0, and 0 elsewhere.",
    signum: "sign is 1 above 0, -1 below it, and 0 at 0.",
}


def term_by_term(
    users: Sequence[tuple[Stage, Formula]], variable: Stage, rule: ChainRule
) -> Derivation:
    """`users` are the loss, and the formulas that use the variable, each as it was written."""
    said: list[str | Symbol] = [
        joined(s.symbol, EQUALS, as_symbol(formula)) for s, formula in users
    ]
    formulas = [formula for _, formula in users if uses(formula, variable)]
    name = variable.symbol.plain
    if others := [s.symbol.plain for s, f in users if s.name != "loss" and uses(f, variable)]:
        said.append(f"{name} reaches the loss through {listed(others)}, so use the chain rule.")
    for function, words in (times, "product"), (weigh, "product"), (over, "quotient"):
        calls = (part for each in formulas for part in nodes(each) if isinstance(part, Call))
        of_this_kind = (call for call in calls if call.function is function)
        if any(all(uses(it, variable) for it in call.operands) for call in of_this_kind):
            said.append(
                f"{name} stands on both sides of a {words}, so the {words} rule gives two terms."
            )
    factors = (factor for each in formulas for factor in _factors(each, variable))
    if derivatives := [each for it in factors for each in _derivative_of(it, variable, rule)]:
        said += ["Differentiate term by term, with:", *derivatives]
    return tuple(dict.fromkeys(said))


def definitions(net: Graph, formula: Formula) -> str:
    """Of the symbols in a gradient that no line or input gives."""
    parts = list(_printed_parts(formula))
    said = [_DEFINITIONS.get(part.function, "") for part in parts if isinstance(part, Call)]
    if any(isinstance(part, Entry) and part.variable.name == "target" for part in parts):
        said.append(what_y_is(net["target"]))
    if any(isinstance(part, Named) and isinstance(part.body, Computed) for part in parts):
        said.append("is_max is 1 at the largest entry, and 0 elsewhere.")
    if any(isinstance(part, Delta) for part in parts):
        said.append("δ is 1 where its two indexes are the same, and 0 elsewhere.")
    return " ".join(dict.fromkeys(filter(None, said)))


def uses(formula: Formula, variable: Stage) -> bool:
    return any(entry.variable is variable for entry in entries_in(formula))


def _factors(formula: Formula, variable: Stage) -> Iterator[Call]:
    """The functions of the variable that the formula adds up and multiplies together."""
    match formula:
        case _ if isinstance(formula, Entry | Named) or not uses(formula, variable):
            return
        case Call(function) if function not in (times, weigh, over):
            yield formula
        case _:
            for part in parts_of(formula):
                yield from _factors(part, variable)


def _derivative_of(factor: Call, variable: Stage, rule: ChainRule) -> Iterator[Symbol]:
    """Only of a factor that goes entry by entry. One with a sum in it has no short derivative."""
    terms = [term for source, term in rule.backward(factor, Product()) if source is variable]
    by = variable.symbol
    if of_the_target := at_the_target(terms):
        terms, by = of_the_target, by.indexed("target")
    derivative = added_up(terms, rule.is_unbounded)
    if _is_entry_by_entry(factor) and _is_entry_by_entry(derivative):
        of = joined("(", as_symbol(factor), ")") if factor.function is power else as_symbol(factor)
        yield joined(derivative_symbol(of, by), EQUALS, as_symbol(derivative))


def _printed_parts(formula: Formula) -> Iterator[Formula]:
    yield formula
    for part in () if isinstance(formula, Named) else parts_of(formula):
        yield from _printed_parts(part)


def _is_entry_by_entry(formula: Formula) -> bool:
    return not any(
        isinstance(part, Reduce) or (isinstance(part, Call) and part.function is softmax_row)
        for part in _printed_parts(formula)
    )


def at_the_target(terms: Sequence[Product]) -> list[Product]:
    """Where each term is a one-hot y times a number: those numbers, which are the target's."""
    parts = [term.split_along("j") for term in terms]
    for inside, _ in parts:
        match [*inside.factors.values()]:
            case [(Entry(Stage(name="target") as y), 1)] if is_hard(y):
                continue
        return []
    return [replace(outside, is_weighed=False) for _, outside in parts]
