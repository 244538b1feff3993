"""A hidden layer's activation, and its derivative in the backward pass."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Wording
from softmax_cli.maths.formula import Formula
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import applied, symbol_for
from softmax_cli.ops.gradient import add_gradient, flipped, gradient_wording


class Activation(NamedTuple):
    name: str
    # Ends the sentence "It …".
    does: str
    value: Callable[[Formula], Formula]
    # From the input z and the output h.
    derivative: Callable[[Formula, Formula], Formula]
    # What a letter in the derivative stands for, and what a question sheet says of it.
    where: str = ""
    convention: str = ""
    # Far from 0, h is 1 to every digit kept, while the derivative still has digits of its own.
    derivative_in_z: Callable[[Formula], Formula] | None = None


FUNCTIONS = {
    "relu": Activation(
        "ReLU",
        "turns what is negative into 0",
        equations.relu,
        equations.relu_derivative,
        where="step is 1 where z1 is above 0, and 0 elsewhere.",
        convention="The ReLU's slope at 0 is 0.",
    ),
    "sigmoid": Activation(
        "sigmoid",
        "squeezes each value between 0 and 1",
        equations.sigmoid,
        equations.sigmoid_derivative,
        derivative_in_z=lambda z: equations.sigmoid(z) * equations.sigmoid(-z),
    ),
    "tanh": Activation(
        "tanh",
        "squeezes each value between -1 and 1",
        equations.tanh,
        equations.tanh_derivative,
        derivative_in_z=lambda z: 4 * equations.sigmoid(2 * z) * equations.sigmoid(-2 * z),
    ),
}


ACTIVATIONS = (*FUNCTIONS, "none")


def activation(net: Graph, z: Stage) -> Stage:
    """With none, h only repeats z."""
    which, symbol = net.problem.activation, symbol_for("h")
    noun, function = f"the hidden activations {symbol.plain}", FUNCTIONS.get(which)
    if function is None:
        wording = Wording(symbol, noun)
        return net.add(Stage("hidden", "nj", z["nj"], wording=wording, picked_from=z))
    topic = Topic(f"Activation: {function.name}", f"It {function.does}.")
    instead = f"Put each value of {z.symbol.plain} through it before the next layer."
    omitted = Mistake("activation_omitted", z["nj"], f"the {function.name} is left out", instead)
    stage = Stage(
        "hidden",
        "nj",
        function.value(z["nj"]),
        wording=Wording(symbol, noun, topic, in_brief=applied(which, z.symbol)),
        marking=Marking(lambda _: [omitted]),
    )
    return net.add(stage)


def activation_backward(net: Graph, z: Stage, h: Stage, g: Stage) -> Stage:
    """`g` is the gradient of h. With no activation, that of z only repeats it."""
    why = "Multiply each unit's gradient by the slope of its activation."
    topic = Topic(f"Gradient of {z.symbol.plain}", why)
    name, wording = f"grad_{z.name}", gradient_wording(net, z.symbol, topic, short="g1")
    function = FUNCTIONS.get(net.problem.activation)
    if function is None:
        return add_gradient(net, Stage(name, "nj", g["nj"], wording=wording, picked_from=g))
    omitted = Mistake(
        "derivative_omitted",
        g["nj"],
        f"the slope of the {function.name} is left out on the way back",
        "Multiply each unit's gradient by that slope.",
    )
    formula = equations.activation_backward(g, _derivative(net, function, z, h))
    marking = Marking(lambda own: [omitted, flipped(net, own)])
    return add_gradient(net, Stage(name, "nj", formula, wording=wording, marking=marking))


def _derivative(net: Graph, function: Activation, z: Stage, h: Stage) -> Stage:
    name, formula = f"slope_at_{z.name}", function.derivative(z["nj"], h["nj"])
    in_z = function.derivative_in_z(z["nj"]) if function.derivative_in_z else None
    why = f"This is the derivative of the {function.name} at each unit."
    topic = Topic(f"Slope of the {function.name}", why, function.where)
    if function.convention:
        net.conventions[name] = function.convention

    def mistakes(own: Stage) -> Iterator[Mistake]:
        """Only a derivative that is computed from h can have z in its place."""
        done = f"{z.symbol.plain} and {h.symbol.plain} are mixed up in the slope"
        instead = (
            f"The slope is {as_symbol(formula).plain}, where {h.symbol.plain} is the activation."
        )
        if h.name not in own.needs:
            return
        for in_place_of_h in (z["nj"], function.value(h["nj"])):
            mistaken = function.derivative(z["nj"], in_place_of_h)
            yield Mistake("slope_at_wrong_value", mistaken, done, instead)

    noun, forms = f"the slope of the {function.name}", [formula, in_z] if in_z else []
    stage = Stage(
        name,
        "nj",
        formula,
        wording=Wording(symbol_for("slope"), noun, topic, forms=forms),
        marking=Marking(mistakes),
        visibility="hidden",
        stable=in_z,
    )
    return net.add(stage)
