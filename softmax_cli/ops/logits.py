"""The logits as the softmax meets them: perhaps divided by a temperature, and perhaps misread."""

from collections.abc import Iterator

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording, given, guess
from softmax_cli.maths.figures import Notation
from softmax_cli.maths.formula import Formula, maximum, number
from softmax_cli.maths.variable import symbol_for
from softmax_cli.ops.softmax import Vocabulary, mask_as_zero, negated, where_masked

VOCABULARY = Vocabulary("logit", "probability", "probabilities", "p", "the probabilities")


def temperature(net: Graph) -> Stage:
    wording, marking = Wording(symbol_for("T"), "temperature"), Marking(_temperature_mistakes)
    T = net.problem.arrays["temperature"]
    return net.add(given("temperature", T, wording=wording, marking=marking))


def over_temperature(net: Graph, z: Stage, T: Stage) -> Stage:
    assert T.given is not None
    effect = "above 1 evens out" if T.given > 1 else "below 1 sharpens"
    where = f"Here T = {Notation().input(T.given.item()).text}."
    topic = Topic("Temperature", f"A temperature {effect} the probabilities.", where)
    wording = Wording(symbol_for("t"), "the logits over the temperature", topic)
    formula = equations.scale(z, T[""])
    return net.add(Stage("scaled", "nj", formula, wording=wording, visibility="quiz"))


def _temperature_mistakes(T: Stage) -> Iterator[Mistake]:
    yield temperature_ignored(number(1))
    yield Mistake(
        "temperature_multiplied",
        1 / T[""],
        "the logits are multiplied by the temperature",
        "Divide by it.",
    )
    done = "the logits are divided by the temperature twice"
    yield Mistake("temperature_twice", T[""] * T[""], done, "Divide once.")


def temperature_ignored(formula: Formula) -> Mistake:
    return Mistake("temperature_ignored", formula, "the temperature is left out", "Divide by it.")


def logit_mistakes(net: Graph, z: Stage) -> Iterator[Mistake]:
    right = z["nj"]
    yield relu_on_logits(maximum(0, right))
    if net.problem.has_mask:
        # On paper, a masked class stays out of the ReLU.
        yield relu_on_logits(where_masked(right, right, maximum(0, right)))
        yield mask_as_zero(where_masked(right, number(0), right), "class")
        if net.layers and net.layers[-1].b:
            before_the_bias = net[z.needs[0]]
            yield mask_as_zero(where_masked(right, before_the_bias["nj"], right), "class")
    yield negated(-right, VOCABULARY)
    yield guess(number(0))


def relu_on_logits(formula: Formula) -> Mistake:
    return Mistake(
        "relu_on_logits",
        formula,
        "a ReLU turns the negative logits into 0",
        "ReLU is for hidden layers. Leave the logits as they are.",
    )
