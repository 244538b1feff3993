"""One step of gradient descent, and the same samples through the new weights."""

from collections.abc import Iterator

import numpy as np

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic, given
from softmax_cli.maths.formula import Function
from softmax_cli.maths.variable import Symbol, letter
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
_AFTER = " after the step"
# After the step, only these can be asked for.
_RESULTS = ("logits", "probabilities", "loss")


def learning_rate(net: Graph) -> None:
    size = net.problem.arrays["learning_rate"]
    rate = net.add(given("rate", size, symbol=letter("rate"), noun="learning rate"))
    rate.mistakes = _rate_mistakes(net, rate)
    net.conventions["rate"] = "Take one step of gradient descent."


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
    at, change = old.letters, net["rate"][""] * net[f"grad_{old.name}"][old.letters]
    new = Stage(
        f"new_{old.name}",
        at,
        old[at] - change,
        symbol=_new(old.symbol),
        noun=f"the new {old.symbol.plain}",
        topic=_STEP,
        is_transposed=old.is_transposed,
        before_the_step=old,
        mistakes=[
            Mistake("update_omitted", old[at], f"{old.symbol.plain} is left as it was", _SUBTRACT)
        ],
    )
    return net.add(new)


class AfterTheStep(Graph):
    """The same graph, in which each stage that is added is named as new and has one section."""

    def __init__(self, net: Graph) -> None:
        vars(self).update(vars(net))
        why = "The same work again, with the new weights."
        self._topic = Topic("After the step", why, extras="change of loss")
        self.conventions = {}

    def add(self, stage: Stage) -> Stage:
        stage.visibility = "question" if stage.name in _RESULTS else "hidden"
        stage.before_the_step = self[stage.name] if stage.name in _RESULTS else None
        stage.name, stage.noun = f"new_{stage.name}", stage.noun.removesuffix(_AFTER) + _AFTER
        if not stage.symbol.plain.startswith("new") and not (
            stage.picked_from and stage.picked_from.is_given
        ):
            stage.symbol = _new(stage.symbol)
        stage.topic = stage.topic and self._topic
        return super().add(stage)


def _new(symbol: Symbol) -> Symbol:
    return Symbol(f"new {symbol.plain}", rf"\text{{new }} {symbol.tex}")
