"""The mistake of leaving a constant factor out of a person's own formula, or its gradient."""

from collections.abc import Iterator

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage
from softmax_cli.maths.formula import (
    Call,
    Formula,
    Number,
    entries_in,
    nodes,
    parts_of,
    power,
    times,
    weigh,
    with_parts,
)
from softmax_cli.maths.printing import as_symbol


def factors_omitted(net: Graph, stage: Stage) -> Iterator[Mistake]:
    """A formula may lose its own factors. A gradient may lose the loss's, from one of its terms."""
    sources = [stage]
    if is_a_gradient := net.is_from_an_own_loss(stage):
        sources = [each for each in net.leading_to("loss") if each.user_formula]
    parts = (part for each in sources for form in each.forms[:1] for part in nodes(form))
    factors = {
        as_symbol(each).plain: each for part in parts for each in _constants(part, is_a_gradient)
    }
    for text, factor in factors.items():
        forms = _each_product_over(stage.plain_formula, factor, text, is_any=is_a_gradient)
        for formula in [*forms, *([stage.plain_formula / factor] if is_a_gradient else [])]:
            done = f"the factor {text} is left out"
            yield Mistake("factor_omitted", formula, done, "Multiply by it.")


def _constants(formula: Formula, with_exponents: bool = False) -> list[Formula]:
    """Those that it multiplies by. A power's exponent becomes such a factor in its derivative."""
    match formula:
        case Call(function, (_, Number() as exponent)) if function is power and with_exponents:
            return [exponent]
        case Call(function, operands) if function in (times, weigh):
            return [each for each in operands if not each.axes and _is_of_inputs(each)]
    return []


def _is_of_inputs(formula: Formula) -> bool:
    variables = (entry.variable for entry in entries_in(formula))
    return all(isinstance(each, Stage) and each.is_given for each in variables)


def _each_product_over(
    formula: Formula, factor: Formula, text: str, is_any: bool
) -> Iterator[Formula]:
    """The formula with one product divided by the factor: one that has it, or any constant."""
    own = [as_symbol(each).plain for each in _constants(formula)]
    if text in own or (own and is_any):
        yield formula / factor
    for part in parts_of(formula):
        for changed in _each_product_over(part, factor, text, is_any):
            yield with_parts(formula, lambda each: changed if each is part else each)  # noqa: B023
