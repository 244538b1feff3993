"""One head of attention, forward only: softmax(Q Kᵀ / √d + mask) V."""

from functools import cache
from itertools import chain

import numpy as np

from softmax_cli.core.graph import Graph, Layer
from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Phase, Stage, Topic, given
from softmax_cli.maths.arithmetic import decimals
from softmax_cli.maths.formula import Pad
from softmax_cli.maths.variable import AND, TRANSPOSE, Axis, Symbol, applied, joined, letter
from softmax_cli.ops import attention
from softmax_cli.ops.dense import layer_in_one
from softmax_cli.ops.softmax import Vocabulary, softmax

_WORDS = Vocabulary("score", "weight", "attention", "A")
_NOUNS = {"Q": "queries", "K": "keys", "V": "values"}


def build(problem: Problem, *, shifts: bool) -> Graph:
    net, arrays = Graph(problem), problem.arrays
    queries, keys = _tokens(problem)
    inputs = _projected(net, queries, keys) if "x" in arrays else _given(net, queries, keys)
    if "scores" in arrays:
        z, width = inputs["scores"], None
    else:
        z, width = attention.scores(net, inputs["Q"], inputs["K"]), inputs["K"].shape[1]

    divisor = arrays.get("divide_by")
    if divisor is None and width:
        z = attention.scale(net, z, None, width)
        net.conventions["scaled"] = "d is the width of the keys."
    elif divisor is not None and divisor.item() != 1:
        by = net.add(given("divide_by", divisor, symbol=letter("divisor"), noun="divisor"))
        z = attention.scale(net, z, by, width)
    M = _mask(net, queries, keys)
    net.scores = attention.mask(net, z, M) if M else z
    net.result = softmax(net, net.scores, _WORDS, shifts=shifts).p
    net.result.noun = "the attention weights"
    net.result.unsaid_zeros = "above the diagonal" if problem.is_causal else None
    if M:
        net.result.mistakes = chain(net.result.mistakes, [attention.masked_late(z, M)])
    if "V" in inputs:
        attention.output(net, net.result, inputs["V"])

    net.in_one_formula = _in_one_formula(net)
    # Under a causal mask the first query sees only itself, and so shows nothing of the work.
    net.worked_row = queries.size // 2 if problem.is_causal else 0
    net.shows_every_matrix = True
    net.in_the_result = ("attention", "output")
    net.conventions["exp"] = "The attention weights A are the softmax of each query's row."
    return net


def _in_one_formula(net: Graph) -> Symbol:
    scores = [net["scores"].as_matrices or net["scores"].symbol]
    if "scaled" in net:
        scores.append(
            joined(" / ", net["divide_by"].symbol if "divide_by" in net else attention.ROOT)
        )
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
            stages[name] = given(name, values, queries, keys, symbol=letter("score"), noun=name)
            stages[name].visibility = "json"
        elif name in _NOUNS:
            axes = queries if name == "Q" else keys, Axis("dimension", values.shape[1])
            stages[name] = given(name, values, *axes, symbol=letter(name), noun=_NOUNS[name])
    return {name: net.add(stage) for name, stage in stages.items()}


def _projected(net: Graph, queries: Axis, keys: Axis) -> dict[str, Stage]:
    """Every token is both a query and a key."""
    problem, stages = net.problem, {}
    tokens, ins = queries._replace(noun="token"), Axis("input", problem.arrays["x"].shape[1])
    x = net.add(given("x", problem.arrays["x"], tokens, ins, symbol=letter("x"), noun="inputs"))
    for name, noun in _NOUNS.items():
        if (weights := problem.arrays.get(f"W{name}")) is None:
            continue
        outs = Axis("dimension", weights.shape[1])
        W = given(f"W{name}", weights, ins, outs, symbol=letter(f"W{name}"), noun="weights")
        W.is_transposed = problem.layout == "CxH"
        rows = Pad("n", x["ni"], 0, queries if name == "Q" else keys)
        as_rows = Stage(
            f"{name}_inputs", "ni", rows, symbol=x.symbol, visibility="hidden", picked_from=x
        )
        stage = layer_in_one(net, name, net.add(as_rows), Layer(net.add(W)), letter(name), "")
        stage.noun = f"the {noun}"
        stage.topic = Topic(noun.capitalize(), f"Multiply each token's x by W{name}.")
        stage.as_matrices = joined("x ", W.symbol, TRANSPOSE if W.is_transposed else "")
        stages[name] = stage
    return stages


def _mask(net: Graph, queries: Axis, keys: Axis) -> Stage | None:
    problem, noun = net.problem, "mask"
    values = problem.arrays.get("mask")
    if problem.is_causal:
        values, noun = np.triu(np.full((keys.size, keys.size), -np.inf), 1), "causal mask"
        values = decimals(values) if problem.is_exact else values
    if values is None:
        return None
    axes = (queries, keys) if len(values) > 1 else (keys,)
    return net.add(given("mask", values, *axes, symbol=letter("M"), noun=noun))


@cache
def every_stage() -> dict[str, Phase]:
    arrays = dict.fromkeys(["x", "WQ", "WK", "WV", "mask"], np.ones((1, 1)))
    graph = build(Problem(arrays, "attention"), shifts=True)
    return {stage.name: stage.phase for stage in graph if stage.is_listed}


def lacking(problem: Problem, name: str) -> tuple[str, str]:
    """What the problem would need in order to have the stage, and how to get that."""
    if name in _NOUNS:
        return f"x and W{name}", f"{name} is a stage only where it is worked out from those"
    return {
        "scaled": ("a divisor other than 1", "Add one, as in --divide-by 8"),
        "masked": ("a mask", "Add one, as in --mask causal"),
        "output": ("values", "Add --v, or --wv with x"),
    }.get(name, ("a classifier", "Attention ends at its output"))
