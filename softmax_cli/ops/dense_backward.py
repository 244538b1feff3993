"""The backward pass through a dense layer: to its bias, its weights and its inputs."""

from collections.abc import Iterator
from functools import partial

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.stage import Marking, Mistake, Stage, Topic, Visibility
from softmax_cli.maths.formula import Formula, Pad, with_roundable_terms
from softmax_cli.maths.variable import Symbol
from softmax_cli.ops.dense import are_activations, feeds, transposed
from softmax_cli.ops.gradient import add_gradient, flipped, gradient_wording
from softmax_cli.ops.loss import averaging_mistakes

# Of the mistakes, this alone may show in the shape of an answer.
TRANSPOSED = "gradient_transposed"


def parameters_backward(net: Graph, x: Stage, layer: Layer, z: Stage, g: Stage) -> None:
    """`g` is the gradient of the layer's output z."""
    _of_the_bias(net, layer, g)
    _of_the_weights(net, net[f"{z.name} inputs"] if net.problem.bias_in_weights else x, layer.W, g)


def _of_the_bias(net: Graph, layer: Layer, g: Stage) -> Stage:
    """A bias that is left out still has a gradient, which only the JSON gives."""
    symbol, own = net.symbol_for(layer.bias_key), "logit" if g.axes[-1].noun == "class" else "unit"
    why = f"A bias's gradient is that of its {own}, added up over the samples."
    stage = Stage(
        f"grad_{layer.bias_key}",
        "j",
        equations.bias_backward(g),
        wording=gradient_wording(net, symbol, Topic(f"Gradient of {symbol.plain}", why)),
        marking=Marking(lambda own: [*averaging_mistakes(net, own), flipped(net, own)]),
        visibility="question" if layer.b else "json",
    )
    return add_gradient(net, stage)


def _of_the_weights(net: Graph, x: Stage, W: Stage, g: Stage) -> Stage:
    why = f"A weight's gradient is its {feeds(net, x)} times its {g.axes[-1].noun}'s gradient"
    why += ", added up over the samples." if g.has_rows else "."
    wording = gradient_wording(net, W.symbol, Topic(f"Gradient of {W.symbol.plain}", why))
    stage = Stage(
        f"grad_{W.name}",
        "ij",
        with_roundable_terms(equations.weights_backward(x, g)),
        wording=wording._replace(as_matrices=_as_matrices(net, (W, "ij"), (x, "ni"), (g, "nj"))),
        marking=Marking(partial(_weights_mistakes, net, W, g)),
        is_transposed=W.is_transposed,
    )
    return add_gradient(net, stage)


def _weights_mistakes(net: Graph, W: Stage, g: Stage, stage: Stage) -> Iterator[Mistake]:
    yield Mistake(
        "input_omitted",
        equations.bias_backward(g),
        "a weight's gradient is not multiplied by its input",
        "Multiply by what the weight weighs.",
    )
    yield from averaging_mistakes(net, stage)
    # One that is not square is known by its shape, and needs only these words.
    yield Mistake(
        TRANSPOSED,
        stage["ji" if W.shape[0] == W.shape[1] else "ij"],
        f"the gradient of {W.symbol.plain} is transposed",
        f"Lay it out as {W.symbol.plain} is, though some courses print it your way.",
    )

    yield flipped(net, stage)


def inputs_backward(net: Graph, x: Stage, W: Stage, g: Stage) -> Stage:
    end = net.problem.bias_in_weights

    def through(weights: Formula) -> Formula:
        """No input lies behind a bias that is among the weights."""
        weights = Pad("i", weights, int(end == "first"), x.axes[1]) if end else weights
        return equations.inputs_backward(weights, g)

    def mistakes(own: Stage) -> Iterator[Mistake]:
        if W.shape[0] == W.shape[1] == x.shape[1]:
            yield transposed(net, W, through(W["ji"]))
        if "learning_rate" in net and net.problem.is_decimal:
            yield Mistake(
                "updated_too_early",
                through(equations.gradient_descent(W, net[f"grad_{W.name}"], net["learning_rate"])),
                f"the way back goes through the new {W.symbol.plain}",
                "Work out every gradient first, and only then take the step.",
            )

        yield flipped(net, own)

    what = "hidden activations" if are_activations(net, x) else "inputs"
    why = f"Multiply each {g.axes[-1].noun}'s gradient by its weight, and add them up."
    wording = gradient_wording(net, x.symbol, Topic(f"Gradient of the {what}", why))
    if not end:
        wording = wording._replace(as_matrices=_as_matrices(net, (x, "ni"), (W, "ij"), (g, "nj")))
    # No step moves the problem's own inputs, so their gradient matters less.
    of_an_input: Visibility = "json" if "learning_rate" in net else "tables"
    stage = Stage(
        f"grad_{x.name}",
        "ni",
        with_roundable_terms(through(W["ij"])),
        wording=wording,
        marking=Marking(mistakes),
        visibility=of_an_input if x.is_given else "question",
    )
    return add_gradient(net, stage)


def _as_matrices(net: Graph, of: tuple[Stage, str], *factors: tuple[Stage, str]) -> Symbol:
    """As in hᵀ g. Beside a W that has a row for each output, a single sample is a column.

    The gradient is laid out as the stage that it is `of`. Each stage comes with its subscripts.
    """

    def lie(stage: Stage, subscripts: str) -> str:
        is_column = stage.axes[0].is_singleton_batch and net.problem.layout == "CxH"
        return subscripts[::-1] if stage.is_transposed or is_column else subscripts

    rows, columns = tuple(lie(*of))
    left, right = factors if rows in factors[0][1] else factors[::-1]
    marked = [(left[0].symbol, lie(*left)[0] != rows), (right[0].symbol, lie(*right)[1] != columns)]
    return Symbol(
        " ".join(name.plain + ("ᵀ" if is_turned else "") for name, is_turned in marked),
        " ".join(rf"{{{name.tex}}}^\top" if is_turned else name.tex for name, is_turned in marked),
    )
