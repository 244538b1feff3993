"""A hidden layer's activation, and its slope on the way back."""

from collections.abc import Callable
from typing import NamedTuple

from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.maths.formula import Formula, exp, maximum, step, tanh
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import Symbol, applied, letter
from softmax_cli.ops.gradient import and_flipped, gradient


def sigmoid(z: Formula) -> Formula:
    return 1 / (1 + exp(-z))


class Activation(NamedTuple):
    name: str
    does: str
    value: Callable[[Formula], Formula]
    # From the input z and the output h.
    slope: Callable[[Formula, Formula], Formula]
    # Far from 0, h is 1 to every digit kept, while the slope still has digits of its own.
    slope_in_z: Callable[[Formula], Formula] | None = None


FUNCTIONS = {
    "relu": Activation(
        "ReLU", "turns what is negative into 0", lambda z: maximum(0, z), lambda z, h: step(z)
    ),
    "sigmoid": Activation(
        "sigmoid",
        "squeezes each value between 0 and 1",
        sigmoid,
        lambda z, h: h * (1 - h),
        lambda z: sigmoid(z) * sigmoid(-z),
    ),
    "tanh": Activation(
        "tanh",
        "squeezes each value between -1 and 1",
        lambda z: tanh(z),
        lambda z, h: 1 - h * h,
        lambda z: 4 * sigmoid(2 * z) * sigmoid(-2 * z),
    ),
}


ACTIVATIONS = (*FUNCTIONS, "none")


def activation(net: Graph, name: str, z: Stage, which: str, symbol: Symbol) -> Stage:
    function = FUNCTIONS.get(which)
    h = Stage(
        name,
        "nj",
        function.value(z["nj"]) if function else z["nj"],
        symbol=symbol,
        noun=f"the hidden activations {symbol.plain}",
        topic=function and Topic(f"Activation: {function.name}", f"It {function.does}."),
        picked_from=None if function else z,
        in_brief=applied(which, z.symbol),
        backward=lambda g: [(z, _back(net, z, h, g, function))],
    )
    if function:
        instead = f"Put each value of {z.symbol.plain} through it before the next layer."
        h.mistakes = [
            Mistake("activation_omitted", z["nj"], f"the {function.name} is left out", instead)
        ]
    else:
        z.visibility = "tables" if z.is_listed else "hidden"
    return net.add(h)


def _back(net: Graph, z: Stage, h: Stage, g: Stage, function: Activation | None) -> Stage:
    why = "Multiply each unit's gradient by the slope of its activation."
    topic, short = Topic(f"Gradient of {z.symbol.plain}", why), z.symbol.plain.replace("z", "g")
    if function is None:
        stage = gradient(net, z, "nj", g["nj"], topic, short)
        stage.is_rounded, stage.picked_from = False, g
        return stage
    slope = _slope(net, z, h, function)
    stage = gradient(net, z, "nj", g["nj"] * slope["nj"], topic, short)
    omitted = Mistake(
        "derivative_omitted",
        g["nj"],
        f"the slope of the {function.name} is left out on the way back",
        "Multiply each unit's gradient by that slope.",
    )
    stage.mistakes = and_flipped(stage, [omitted])
    return stage


def _slope(net: Graph, z: Stage, h: Stage, function: Activation) -> Stage:
    usual, in_z = (
        function.slope(z["nj"], h["nj"]),
        function.slope_in_z and function.slope_in_z(z["nj"]),
    )
    why, where = f"This is the derivative of the {function.name} at each unit.", ""
    if not in_z:
        where = f"step is 1 where {z.symbol.plain} is above 0, and 0 elsewhere."
        net.conventions[f"slope_at_{z.name}"] = "The ReLU's slope at 0 is 0."
    slope = Stage(
        f"slope_at_{z.name}",
        "nj",
        usual,
        symbol=letter("slope"),
        noun=f"the slope of the {function.name}",
        topic=Topic(f"Slope of the {function.name}", why, where),
        visibility="hidden",
        stable=in_z,
        forms=[usual, in_z] if in_z else [usual],
    )
    if in_z:
        done = f"{z.symbol.plain} and {h.symbol.plain} are mixed up in the slope"
        instead = (
            f"The slope is {as_symbol(usual).plain}, where {h.symbol.plain} is the activation."
        )
        slope.mistakes = [
            Mistake("slope_at_wrong_value", function.slope(z["nj"], in_place_of_h), done, instead)
            for in_place_of_h in (z["nj"], function.value(h["nj"]))
        ]
    return net.add(slope)
