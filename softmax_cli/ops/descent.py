"""One step of gradient descent, and the same samples through the new weights."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, given
from softmax_cli.maths.formula import Function
from softmax_cli.maths.variable import Symbol, symbol_for
from softmax_cli.ops.loss import averaged_twice

_STEP = Topic(
    "The step",
    "From each weight and bias, subtract the learning rate times its gradient.",
    heading=Symbol(
        "new = old - rate × gradient",
        r"\text{new} = \text{old} - \text{rate} \times \text{gradient}",
    ),
)
_SUBTRACT = "Subtract the learning rate times the gradient."
_AGAIN = Topic(
    "After the step", "The same work again, with the new weights.", extras="change of loss"
)
# After the step, only these can be asked for.
_RESULTS = ("logits", "probabilities", "loss")


def learning_rate(net: Graph) -> None:
    size = net.problem.arrays["learning_rate"]
    wording = Wording(symbol_for("rate"), "learning rate")
    marking = Marking(partial(_rate_mistakes, net))
    net.add(given("learning_rate", size, wording=wording, marking=marking))
    net.conventions["learning_rate"] = "Take one step of gradient descent."


def _rate_mistakes(net: Graph, rate: Stage) -> Iterator[Mistake]:
    yield Mistake("update_sign", -rate[""], "the step goes uphill", _SUBTRACT)
    yield Mistake(
        "rate_omitted",
        Function(np.sign)(rate[""]),
        "the learning rate is left out",
        "Multiply the gradient by it before you subtract.",
    )
    yield from averaged_twice(net, rate)


def update(net: Graph, old: Stage) -> Stage:
    at = old.subscripts
    omitted = Mistake("update_omitted", old[at], f"{old.symbol.plain} is left as it was", _SUBTRACT)
    new = Stage(
        f"new_{old.name}",
        at,
        equations.gradient_descent(old, net[f"grad_{old.name}"], net["learning_rate"]),
        wording=Wording(_new(old.symbol), f"the new {old.symbol.plain}", _STEP),
        marking=Marking(lambda _: [omitted], before_the_step=old),
        is_transposed=old.is_transposed,
    )
    return net.add(new)


def after_the_step(net: Graph, stage: Stage) -> Stage:
    """A stage of the second pass. It is named as new, and shares one section with the others."""
    symbol, is_a_result = stage.symbol, stage.name in _RESULTS
    # A mere copy has the symbol of what it copies, which is already new if that has changed.
    if not (stage.picked_from and stage.picked_from.symbol == symbol):
        symbol = _new(symbol)
    wording = stage.wording._replace(
        symbol=symbol,
        noun=f"{stage.wording.noun} after the step",
        topic=_AGAIN if stage.wording.topic else None,
    )
    return replace(
        stage,
        name=f"new_{stage.name}",
        wording=wording,
        marking=stage.marking._replace(before_the_step=net[stage.name] if is_a_result else None),
        visibility="question" if is_a_result else "hidden",
    )


def _new(symbol: Symbol) -> Symbol:
    return Symbol(f"new {symbol.plain}", rf"\text{{new }} {symbol.tex}")
