"""A dense layer: input · W + b."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.problem import Layout, Problem
from softmax_cli.core.stage import Convention, InFigures, Mistake, Stage, Topic
from softmax_cli.maths.formula import Formula, Named, Pad, total
from softmax_cli.maths.printing import as_symbol
from softmax_cli.maths.variable import DOT, TRANSPOSE, Symbol, joined, letter

# People round each product before they add, in any stage that is a sum of them.
EACH_PRODUCT = Symbol("each product", "")


def product_by_product(inner: str, product: Formula) -> Formula:
    """Their sum as it is worked by hand, where each may be rounded."""
    return total(inner, Named(EACH_PRODUCT, product))


def sum_of_products(
    name: str, letters: str, inner: str, product: Formula, symbol: Symbol, topic: Topic | None
) -> Stage:
    """It is not yet in a graph."""
    by_hand = product_by_product(inner, product)
    return Stage(name, letters, total(inner, product), symbol=symbol, topic=topic, by_hand=by_hand)


def layer_in_one(
    net: Graph, name: str, x: Stage, layer: Layer, symbol: Symbol, title: str
) -> Stage:
    """Each line has the products and the bias together."""
    W, b, x = layer.W, layer.b, with_its_one(net, name, x, layer)
    topic = Topic(title, _weighing(x, W) + (" Then add its bias." if b else ""))
    d = sum_of_products(
        f"{name}_before_bias" if b else name, "nj", "i", x["ni"] * W["ij"], symbol, topic
    )
    _with_mistakes(net, net.add(d), x, W)
    if b is None:
        return d
    d.visibility, d.topic, d.is_rounded = "hidden", None, False
    z = _bias_add(net, name, d, b, symbol, topic)
    z.forms = [d.forms[0] + b["j"]]
    return z


def layer_in_steps(net: Graph, x: Stage, layer: Layer) -> Stage:
    """The output layer as the diagram has it: products, dot products, and then the bias."""
    W, b, x = layer.W, layer.b, with_its_one(net, "logits", x, layer)
    are_logits = " The results are the logits."
    topic = Topic("Dot products", _weighing(x, W) + ("" if b else are_logits))
    d = sum_of_products(
        "dot_products", "nj", "i", x["ni"] * W["ij"], letter("d" if b else "z"), topic
    )
    d.noun, d.visibility = "the dot products", "quiz" if b else "tables"
    d.prompt = f"{x.symbol.plain} times each {_line(W)} of {W.symbol.plain}"
    if net.problem.is_exact:
        products = Stage(
            "products",
            "nij",
            x["ni"] * W["ij"],
            symbol=letter("product"),
            noun="the products of each weight and its input",
            topic=Topic("Products", f"Each weight multiplies its {feeds(x)}."),
            visibility="json",
            is_transposed=W.is_transposed,
        )
        _with_mistakes(net, net.add(products), x, W)
        d.formula = d.via = total("i", products["nij"])
        d.by_hand = None
    _with_mistakes(net, net.add(d), x, W)
    if b is None:
        return net.add(Stage("logits", "nj", d["nj"], symbol=d.symbol, picked_from=d))
    topic = Topic("Bias add", "Add each class's bias to its dot product." + are_logits)
    z = _bias_add(net, "logits", d, b, letter("z"), topic)
    z.prompt = f"add {b.symbol.plain}"
    return z


def with_its_one(net: Graph, name: str, x: Stage, layer: Layer) -> Stage:
    """The inputs, with the 1 that a bias among the weights multiplies."""
    if not (end := net.problem.bias_in_weights):
        return x

    def padded(fill: int) -> Formula:
        return Pad("i", x["ni"], -1 if end == "first" else 0, layer.W.axes[0], fill)

    stage = Stage(
        f"{name}_inputs", "ni", padded(1), symbol=x.symbol, visibility="hidden", picked_from=x
    )
    stage.mistakes = _bias_mistakes("the bias", layer.W, padded(0), padded(-1))
    return net.add(stage)


def as_matrices(net: Graph, x: Stage, layer: Layer) -> Symbol:
    """h · W + b or W · h + b, as the weights and the samples are laid out."""
    W, b, inputs = layer.W, layer.b, x.symbol
    if end := net.problem.bias_in_weights:
        inputs = joined("[1, ", inputs, "]") if end == "first" else joined("[", inputs, ", 1]")
    are_columns = x.is_transposed if x.has_rows else W.is_transposed
    weights = W.symbol if W.is_transposed == are_columns else joined(W.symbol, TRANSPOSE)
    product = joined(weights, DOT, inputs) if are_columns else joined(inputs, DOT, weights)
    return joined(product, " + ", b.symbol) if b else product


def feeds(x: Stage) -> str:
    """What a layer's inputs are called."""
    return "activation" if x.symbol.plain.endswith("h") else "input"


def _weighing(x: Stage, W: Stage) -> str:
    weights = f"its {_line(W)} of {W.symbol.plain}"
    return f"For each {W.axes[1].noun}, multiply the {feeds(x)}s by {weights}, and add them up."


def _line(W: Stage) -> str:
    return "row" if W.is_transposed else "column"


def _bias_add(net: Graph, name: str, d: Stage, b: Stage, symbol: Symbol, topic: Topic) -> Stage:
    z = net.add(Stage(name, "nj", d["nj"] + b["j"], symbol=symbol, topic=topic))
    z.mistakes = _bias_mistakes(b.symbol.plain, b, d["nj"], d["nj"] - b["j"])
    # The bias stands apart from the products, and is more easily missed than any one of them.
    z.slips = partial(slips, z, b["j"], "nj", commonness=2)
    return z


def _bias_mistakes(
    bias: str, owner: Stage, left_out: Formula, subtracted: Formula
) -> list[Mistake]:
    instead = f"Add each {owner.axes[-1].noun}'s bias to its dot product."
    return [
        Mistake("bias_omitted", left_out, f"{bias} is left out", instead),
        Mistake("bias_subtracted", subtracted, f"{bias} is subtracted", instead),
    ]


def _with_mistakes(net: Graph, stage: Stage, x: Stage, W: Stage) -> None:
    stage.slips = partial(slips, stage, x["ni"] * W["ij"], "nij", inner=W.shape[0])
    if W.shape[0] == W.shape[1]:
        products = x["ni"] * W["ji"]
        stage.mistakes = [
            transposed(net, W, products if "i" in stage.letters else total("i", products))
        ]


def transposed(net: Graph, W: Stage, formula: Formula) -> Mistake:
    name = W.symbol.plain
    other: Layout = "HxC" if net.problem.layout == "CxH" else "CxH"

    def read_the_other_way(problem: Problem) -> Problem:
        weights = {key: each.T for key, each in problem.arrays.items() if key.startswith("W")}
        return replace(problem, arrays={**problem.arrays, **weights}, layout=other)

    is_offered = all(
        len(W) == len(W.T) for key, W in net.problem.arrays.items() if key.startswith("W")
    )
    advice = f"If your course differs, add --layout {other}."
    return Mistake(
        "transposed_weights",
        formula,
        f"{name} is read the other way round",
        f"Each {W.axes[1].noun} has a {_line(W)} of {name}.",
        Convention(advice, read_the_other_way) if is_offered else None,
    )


def slips(
    stage: Stage,
    term: Formula,
    letters: str,
    output: int | None,
    inner: int = 1,
    commonness: float = 1,
) -> Iterator[Mistake]:
    """One term with the wrong sign, or left out. Of `letters`, i runs along the `inner` axis."""
    own = stage[stage.letters]
    outputs = range(stage.shape[-1]) if output is None else [output % stage.shape[-1]]
    for id, formula, fault, instead in (
        ("sign_slip", own - 2 * term, "has the wrong sign", "Check that sign."),
        ("term_dropped", own - term, "is left out", "Add it in."),
    ):
        for n, j, i in product(range(stage.shape[0]), outputs, range(inner)):
            at = {"n": n, "i": i, "j": j}
            done = partial(_slip_in_words, stage, term, at, "i" in letters, fault)
            yield Mistake(id, formula, done, instead, at=at, commonness=commonness)


def _slip_in_words(
    stage: Stage,
    term: Formula,
    at: dict[str, int],
    is_product: bool,
    fault: str,
    in_figures: InFigures,
) -> str:
    rows, outputs = stage.axes[0], stage.axes[-1]
    whose = outputs.in_words(at["j"]) + (f" in {rows.in_words(at['n'])}" if rows.size > 1 else "")
    figures = in_figures(term, at)
    name = as_symbol(term, is_indexed=True, at=at).plain
    if is_product:
        return f"the product {figures} ({name}, for {whose}) {fault}"
    return f"the bias of {whose}, {name} = {figures}, {fault}"
