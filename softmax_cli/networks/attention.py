"""One head of attention, forward only: softmax(Q Kᵀ / √d + mask) V."""

import numpy as np

from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage, Topic, Wording, given, intermediate
from softmax_cli.maths.arithmetic import decimals
from softmax_cli.maths.formula import Pad
from softmax_cli.maths.variable import AND, TRANSPOSE, Axis, Symbol, applied, joined, symbol_for
from softmax_cli.ops import attention
from softmax_cli.ops.dense import layer_in_one
from softmax_cli.ops.softmax import Variations, Vocabulary, softmax

_VOCABULARY = Vocabulary("score", "weight", "attention", "A", "the attention weights")
_NOUNS = {"Q": "queries", "K": "keys", "V": "values"}


def build(problem: Problem) -> Graph:
    net, arrays = Graph(problem), problem.arrays
    queries, keys = _tokens(problem)
    inputs = _projected(net, queries, keys) if "x" in arrays else _given(net, queries, keys)
    if "scores" in arrays:
        z, width = inputs["scores"], None
    else:
        z, width = attention.scores(net, inputs["Q"], inputs["K"]), inputs["K"].shape[1]

    divisor = arrays.get("divide_by")
    if divisor is None and width:
        z = attention.scale_by_the_root(net, z, width)
        net.conventions["scaled"] = "d is the width of the keys."
    elif divisor is not None and divisor.item() != 1:
        by = net.add(given("divide_by", divisor, wording=Wording(symbol_for("divisor"), "divisor")))
        z = attention.scale_by(net, z, by, width)
    M = _mask(net, queries, keys)
    net.scores = attention.mask(net, z, M) if M else z
    variations = Variations(
        result_mistakes=lambda _: [attention.masked_late(z, M)] if M else [],
        unsaid_zeros="above the diagonal" if problem.is_causal else None,
    )
    net.result = softmax(net, net.scores, _VOCABULARY, variations).p
    if "V" in inputs:
        attention.output(net, net.result, inputs["V"])

    if problem.let:
        from softmax_cli.networks.user_formulas import OwnStages

        OwnStages(net).finish()

    net.in_one_formula = _in_one_formula(net)
    # Under a causal mask the first query sees only itself, and the last has nothing masked.
    if problem.is_causal and queries.size > 1:
        net.worked_row = max((queries.size - 1) // 2, 1)
    net.shows_every_matrix = True
    net.in_the_result = ("attention", "output")
    net.conventions["exp"] = "The attention weights A are the softmax of each query's row."
    return net


def _in_one_formula(net: Graph) -> Symbol:
    scores = [net["scores"].wording.as_matrices or net["scores"].symbol]
    if "scaled" in net:
        divisor = net["divide_by"].symbol if "divide_by" in net else attention.ROOT
        scores.append(joined(" / ", divisor))
    weights = joined("A = ", applied("softmax", joined(*scores, " + M" if "mask" in net else "")))
    return joined(weights, AND, net["output"].symbol, " = A V") if "output" in net else weights


def _tokens(problem: Problem) -> tuple[Axis, Axis]:
    arrays = problem.arrays
    if "scores" in arrays:
        queries, keys = arrays["scores"].shape
    else:
        queries, keys = (len(arrays.get("x", arrays.get(name, ()))) for name in "QK")
    return problem.axis("query", queries, is_rows=True), problem.axis("key", keys)


def _given(net: Graph, queries: Axis, keys: Axis) -> dict[str, Stage]:
    stages = {}
    for name, values in net.problem.arrays.items():
        if name == "scores":
            wording = Wording(symbol_for("score"), name)
            stages[name] = given(name, values, queries, keys, wording=wording, visibility="json")
        elif name in _NOUNS:
            dimensions = net.problem.unnamed_axis("dimension", values.shape[1])
            axes = queries if name == "Q" else keys, dimensions
            wording = Wording(symbol_for(name), _NOUNS[name])
            stages[name] = given(name, values, *axes, wording=wording)
    return {name: net.add(stage) for name, stage in stages.items()}


def _projected(net: Graph, queries: Axis, keys: Axis) -> dict[str, Stage]:
    """Every token is both a query and a key."""
    problem, stages = net.problem, {}
    tokens, values = queries._replace(noun="token"), problem.arrays["x"]
    ins = problem.unnamed_axis("input", values.shape[1])
    x = net.add(given("x", values, tokens, ins, wording=Wording(symbol_for("x"), "inputs")))
    for name, noun in _NOUNS.items():
        if (weights := problem.arrays.get(f"W{name}")) is None:
            continue
        outs = problem.unnamed_axis("dimension", weights.shape[1])
        wording, is_transposed = Wording(symbol_for(f"W{name}"), "weights"), problem.layout == "CxH"
        W = given(f"W{name}", weights, ins, outs, wording=wording, is_transposed=is_transposed)
        rows = Pad("n", x["ni"], 0, queries if name == "Q" else keys)
        as_rows = intermediate(f"{name} inputs", "ni", rows, x.symbol, picked_from=x)
        topic = Topic(noun.capitalize(), f"Multiply each token's x by W{name}.")
        product = joined("x ", W.symbol, TRANSPOSE if is_transposed else "")
        wording = Wording(symbol_for(name), f"the {noun}", topic, as_matrices=product)
        projection = layer_in_one(net, name, net.add(as_rows), Layer(net.add(W)), wording)
        stages[name] = net.add(projection)
    return stages


def _mask(net: Graph, queries: Axis, keys: Axis) -> Stage | None:
    problem, noun = net.problem, "mask"
    values = problem.arrays.get("mask")
    if problem.is_causal:
        values, noun = np.triu(np.full((keys.size, keys.size), -np.inf), 1), "causal mask"
        values = decimals(values) if problem.is_decimal else values
    if values is None:
        return None
    axes = (queries, keys) if len(values) > 1 else (keys,)
    return net.add(given("mask", values, *axes, wording=Wording(symbol_for("M"), noun)))
