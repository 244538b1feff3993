"""The way back through a dense layer: to its bias, its weights and its inputs."""

from collections.abc import Iterator

from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.stage import Mistake, Stage, Topic
from softmax_cli.maths.formula import Formula, Pad, total
from softmax_cli.maths.variable import Symbol
from softmax_cli.ops.dense import feeds, product_by_product, transposed
from softmax_cli.ops.gradient import and_flipped, gradient, partial_of
from softmax_cli.ops.loss import averaging_mistakes

# Of the mistakes, this alone may show in the shape of an answer.
TRANSPOSED = "gradient_transposed"


def back_through_layer(
    net: Graph, z: Stage, x: Stage, layer: Layer, g: Stage, *, reaches_x: bool
) -> list[tuple[Stage, Stage]]:
    """`g` is the gradient of the layer's output z."""
    inputs = net[f"{z.name}_inputs"] if net.problem.bias_in_weights else x
    _of_the_bias(net, layer, g)
    _of_the_weights(net, inputs, layer.W, g)
    return [(x, _of_the_inputs(net, x, layer.W, g))] if reaches_x else []


def _of_the_bias(net: Graph, layer: Layer, g: Stage) -> None:
    """A bias that is left out still has a gradient, which only the JSON gives."""
    name = layer.bias_key
    symbol, own = net.letter(name), "logit" if g.axes[-1].noun == "class" else "unit"
    why = f"A bias's gradient is that of its {own}, added up over the samples."
    stage = Stage(
        f"grad_{name}",
        "j",
        total("n", g["nj"]),
        symbol=partial_of(symbol),
        noun=f"the gradient of {symbol.plain}",
        topic=Topic(f"Gradient of {symbol.plain}", why),
        visibility="question" if layer.b else "json",
    )
    stage.mistakes = and_flipped(stage, averaging_mistakes(net, stage))
    net.add(stage)


def _of_the_weights(net: Graph, x: Stage, W: Stage, g: Stage) -> None:
    why = f"A weight's gradient is its {feeds(x)} times its {g.axes[-1].noun}'s gradient"
    why += ", added up over the samples." if g.has_rows else "."
    product = x["ni"] * g["nj"]
    stage = gradient(net, W, "ij", total("n", product), Topic(f"Gradient of {W.symbol.plain}", why))
    stage.by_hand = product_by_product("n", product)
    stage.as_matrices = _as_matrices(net, stage, (x, "ni"), (g, "nj"))
    stage.mistakes = and_flipped(stage, _weights_mistakes(net, stage, W, g))


def _weights_mistakes(net: Graph, stage: Stage, W: Stage, g: Stage) -> Iterator[Mistake]:
    yield Mistake(
        "input_omitted",
        total("n", g["nj"]),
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


def _of_the_inputs(net: Graph, x: Stage, W: Stage, g: Stage) -> Stage:
    end = net.problem.bias_in_weights

    def through(weights: Formula) -> Formula:
        """No input lies behind a bias that is among the weights."""
        return (Pad("i", weights, int(end == "first"), x.axes[1]) if end else weights) * g["nj"]

    what = "hidden activations" if feeds(x) == "activation" else "inputs"
    why = f"Multiply each {g.axes[-1].noun}'s gradient by its weight, and add them up."
    stage = gradient(
        net, x, "ni", total("j", through(W["ij"])), Topic(f"Gradient of the {what}", why)
    )
    stage.by_hand = product_by_product("j", through(W["ij"]))
    stage.as_matrices = None if end else _as_matrices(net, stage, (W, "ij"), (g, "nj"))
    if x.is_given:
        stage.visibility = "json" if "rate" in net else "tables"

    def mistakes() -> Iterator[Mistake]:
        if W.shape[0] == W.shape[1] == x.shape[1]:
            yield transposed(net, W, total("j", through(W["ji"])))
        if "rate" in net and net.problem.is_exact:
            yield Mistake(
                "updated_too_early",
                total("j", through(W["ij"] - net["rate"][""] * net[f"grad_{W.name}"]["ij"])),
                f"the way back goes through the new {W.symbol.plain}",
                "Work out every gradient first, and only then take the step.",
            )

    stage.mistakes = and_flipped(stage, mistakes())
    return stage


def _as_matrices(net: Graph, result: Stage, *factors: tuple[Stage, str]) -> Symbol:
    """As in hᵀ g. Beside a W that has a row for each output, a single sample is a column."""

    def lie(stage: Stage, letters: str) -> str:
        is_column = stage.axes[0].is_spare and net.problem.layout == "CxH"
        return letters[::-1] if stage.is_transposed or is_column else letters

    rows, columns = tuple(lie(result, result.letters))
    left, right = factors if rows in factors[0][1] else factors[::-1]
    marked = [(left[0].symbol, lie(*left)[0] != rows), (right[0].symbol, lie(*right)[1] != columns)]
    return Symbol(
        " ".join(name.plain + ("ᵀ" if is_turned else "") for name, is_turned in marked),
        " ".join(rf"{{{name.tex}}}^\top" if is_turned else name.tex for name, is_turned in marked),
    )
