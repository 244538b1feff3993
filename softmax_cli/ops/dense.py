"""A dense layer, input · W + b, and the backward pass to its bias, its weights and its inputs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from softmax_cli.core import equations
from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.problem import Layout, Problem
from softmax_cli.core.stage import (
    Convention,
    InFigures,
    Marking,
    Mistake,
    Mistakes,
    Stage,
    Topic,
    Visibility,
    Wording,
    intermediate,
)
from softmax_cli.maths.formula import Formula, Pad, total, with_roundable_terms
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import DOT, TRANSPOSE, Symbol, joined, symbol_for
from softmax_cli.ops.gradient import add_gradient, flipped, gradient_wording
from softmax_cli.ops.loss import averaging_mistakes

# Of the mistakes, this alone may show in the shape of an answer.
TRANSPOSED = "gradient_transposed"


def layer_in_one(net: Graph, name: str, x: Stage, layer: Layer, wording: Wording) -> Stage:
    """Each line has the products and the bias together. The last stage is the caller's to add."""
    W, x = layer.W, with_its_one(net, name, x, layer)
    formula, marking = with_roundable_terms(equations.dot_products(x, W)), _of_products(net, x, W)
    if layer.b is None:
        return Stage(name, "nj", formula, wording=wording, marking=marking)
    d = net.add(intermediate(f"{name}_before_bias", "nj", formula, wording.symbol, marking))
    return _bias_add(name, d, layer.b, wording._replace(forms=[d.plain_formula + layer.b["j"]]))


def layer_in_steps(net: Graph, x: Stage, layer: Layer) -> Stage:
    """As the diagram has it: products, dot products, bias. The logits are the caller's to add."""
    are_logits, b = " The results are the logits.", layer.b
    d = _dot_products(net, x, layer, weighing(net, x, layer.W) + ("" if b else are_logits))
    if b is None:
        return Stage(
            "logits", "nj", d["nj"], wording=Wording(d.symbol, "the logits"), picked_from=d
        )
    topic = Topic("Bias add", "Add each class's bias to its dot product." + are_logits)
    wording = Wording(symbol_for("z"), "the logits", topic, f"add {b.symbol.plain}")
    return _bias_add("logits", d, b, wording)


def _dot_products(net: Graph, inputs: Stage, layer: Layer, why: str) -> Stage:
    W, x = layer.W, with_its_one(net, "logits", inputs, layer)
    marking = _of_products(net, x, W)
    wording = Wording(
        symbol_for("d" if layer.b else "z"),
        "the dot products",
        Topic("Dot products", why),
        prompt=f"{x.symbol.plain} times each {_line(W)} of {W.symbol.plain}",
        in_brief=as_matrices(net, inputs, Layer(W)),
    )
    formula = with_roundable_terms(equations.dot_products(x, W))
    if net.problem.is_decimal:
        # A small layer's products are a stage of their own, and so can be answered.
        products = _products(net, x, W)
        formula = total("i", products["nij"])
        wording = wording._replace(forms=[equations.dot_products(x, W)], step_between=formula)
        marking = marking._replace(terms=products)
    stage = Stage("dot_products", "nj", formula, wording=wording, marking=marking)
    return net.add(replace(stage, visibility="quiz" if layer.b else "tables"))


def _products(net: Graph, x: Stage, W: Stage) -> Stage:
    topic = Topic("Products", f"Each weight multiplies its {feeds(net, x)}.")
    stage = Stage(
        "products",
        "nij",
        equations.products(x, W),
        wording=Wording(symbol_for("product"), "the products of each weight and its input", topic),
        marking=_of_products(net, x, W),
        visibility="json",
        is_transposed=W.is_transposed,
    )
    return net.add(stage)


def _bias_add(name: str, d: Stage, b: Stage, wording: Wording) -> Stage:
    marking = Marking(
        _bias_mistakes(b.symbol.plain, b, left_out=d["nj"], subtracted=d["nj"] - b["j"]),
        # The bias stands apart from the products, and is more easily missed than any one of them.
        slips=partial(slips, b["j"], commonness=2),
    )
    return Stage(name, "nj", equations.bias_add(d, b), wording=wording, marking=marking)


def with_its_one(net: Graph, name: str, x: Stage, layer: Layer) -> Stage:
    """[1, x] or [x, 1]: the inputs, with the 1 that a bias among the weights multiplies."""
    if not (end := net.problem.bias_in_weights):
        return x

    def padded(fill: int) -> Formula:
        return Pad("i", x["ni"], -1 if end == "first" else 0, layer.W.axes[0], fill)

    marking = Marking(_bias_mistakes("the bias", layer.W, padded(0), padded(-1)))
    stage = intermediate(f"{name} inputs", "ni", padded(1), x.symbol, marking, picked_from=x)
    return net.add(stage)


def as_matrices(net: Graph, x: Stage, layer: Layer) -> Symbol:
    """h · W + b or W · h + b, as the weights and the samples are laid out."""
    W, b, inputs = layer.W, layer.b, x.symbol
    if end := net.problem.bias_in_weights:
        inputs = joined("[1, ", inputs, "]") if end == "first" else joined("[", inputs, ", 1]")
    are_columns = x.is_transposed if x.has_rows else W.is_transposed
    weights = W.symbol if W.is_transposed == are_columns else joined(W.symbol, TRANSPOSE)
    weighed = joined(weights, DOT, inputs) if are_columns else joined(inputs, DOT, weights)
    return joined(weighed, " + ", b.symbol) if b else weighed


def are_activations(net: Graph, x: Stage) -> bool:
    """Unlike the network's own inputs, and those that the person has called x."""
    return x.axes[1].noun == "unit" and "hidden" not in net.problem.own_letters


def feeds(net: Graph, x: Stage) -> str:
    """What a layer's inputs are called."""
    return "activation" if are_activations(net, x) else "input"


def weighing(net: Graph, x: Stage, W: Stage) -> str:
    inputs, weights = f"{feeds(net, x)}s", f"its {_line(W)} of {W.symbol.plain}"
    return f"For each {W.axes[1].noun}, multiply the {inputs} by {weights}, and add them up."


def _line(W: Stage) -> str:
    return "row" if W.is_transposed else "column"


def _bias_mistakes(bias: str, owner: Stage, left_out: Formula, subtracted: Formula) -> Mistakes:
    instead = f"Add each {owner.axes[-1].noun}'s bias to its dot product."
    return lambda _: [
        Mistake("bias_omitted", left_out, f"{bias} is left out", instead),
        Mistake("bias_subtracted", subtracted, f"{bias} is subtracted", instead),
    ]


def _of_products(net: Graph, x: Stage, W: Stage) -> Marking:
    """For the products of x and W, or their sums."""

    def mistakes(stage: Stage) -> Iterator[Mistake]:
        if W.shape[0] == W.shape[1]:
            products = x["ni"] * W["ji"]
            yield transposed(net, W, products if "i" in stage.subscripts else total("i", products))

    return Marking(mistakes, slips=partial(slips, equations.products(x, W)))


def transposed(net: Graph, W: Stage, formula: Formula) -> Mistake:
    name = W.symbol.plain
    other: Layout = "HxC" if net.problem.layout == "CxH" else "CxH"
    weights = {key: each for key, each in net.problem.arrays.items() if key.startswith("W")}

    def read_the_other_way(problem: Problem) -> Problem:
        turned = {key: each.T for key, each in weights.items()}
        return replace(problem, arrays={**problem.arrays, **turned}, layout=other)

    are_square = all(each.shape[0] == each.shape[1] for each in weights.values())
    advice = f"If your course differs, add --layout {other}."
    return Mistake(
        "transposed_weights",
        formula,
        f"{name} is read the other way round",
        f"Each {W.axes[1].noun} has a {_line(W)} of {name}.",
        Convention(advice, read_the_other_way) if are_square else None,
    )


def slips(
    term: Formula, stage: Stage, output: int | None, commonness: float = 1
) -> Iterator[Mistake]:
    """One term with the wrong sign, or left out. A product has the subscript i, and a bias not."""
    own, terms = stage[stage.subscripts], term.axes["i"].size if "i" in term.axes else 1
    outputs = range(stage.shape[-1]) if output is None else [output % stage.shape[-1]]
    for id, formula, fault, instead in (
        ("sign_slip", own - 2 * term, "has the wrong sign", "Check that sign."),
        ("term_dropped", own - term, "is left out", "Add it in."),
    ):
        for n, j, i in product(range(stage.shape[0]), outputs, range(terms)):
            at = {"n": n, "i": i, "j": j}
            done = partial(_slip_in_words, stage, term, at, fault)
            yield Mistake(id, formula, done, instead, at=at, commonness=commonness)


def _slip_in_words(
    stage: Stage, term: Formula, at: dict[str, int], fault: str, in_figures: InFigures
) -> str:
    rows, outputs = stage.axes[0], stage.axes[-1]
    whose = outputs.in_words(at["j"]) + (f" in {rows.in_words(at['n'])}" if rows.size > 1 else "")
    figures, name = in_figures(term, at), as_symbol(term, is_indexed=True, at=at).plain
    if "i" in term.axes:
        return f"the product {figures} ({name}, for {whose}) {fault}"
    return f"the bias of {whose}, {name} = {figures}, {fault}"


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
