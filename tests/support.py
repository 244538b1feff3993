"""The sample, random problems, and an oracle that shares no code with the product."""

import ast
import json
import operator
import re
from pathlib import Path

import mpmath
import numpy as np
from scipy.special import expit, softmax

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "samples" / "sample.json"
PROBLEM = json.loads(SAMPLE.read_text())
ATTENTION = json.loads((ROOT / "samples" / "attention.json").read_text())

mpmath.mp.dps = 120


def random_problem(seed):
    rng = np.random.default_rng(seed)
    units, classes, places = rng.integers(1, 6), rng.integers(2, 6), rng.integers(1, 4)
    weights = rng.normal(0, rng.choice([0.5, 2]), (units, classes)).round(places)
    layout = str(rng.choice(["HxC", "CxH"]))
    soft = rng.multinomial(10, np.ones(classes) / classes) / 10
    return {
        "hidden": rng.normal(size=units).round(places).tolist(),
        "W2": (weights if layout == "HxC" else weights.T).tolist(),
        "b2": rng.normal(size=classes).round(places).tolist(),
        "layout": layout,
        "temperature": float(rng.choice([1, 1, 0.3, 2])),
        "target": soft.tolist() if seed % 3 == 0 else int(rng.integers(classes)),
        "log_base": str(rng.choice(["e", "e", "2", "10"])),
    }


def random_network(seed):
    """Up to two layers, several samples and a step, in any of the conventions."""
    rng = np.random.default_rng(seed)

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def numbers(*shape):
        return rng.normal(0, 1, shape).round(pick(1, 2))

    samples, classes, layers = pick(1, 1, 2, 4), rng.integers(2, 5), pick(1, 2, 2)
    sizes = [*rng.integers(2, 4, layers), classes]
    layout, folded, by_column = pick("HxC", "CxH"), pick(None, None, "first", "last"), pick(0, 0, 1)
    x = numbers(samples, sizes[0])
    targets = rng.multinomial(pick(1, 1, 10), np.ones(classes) / classes, samples)
    targets = targets / targets.sum(axis=1, keepdims=True)
    problem = {
        "x": (x.T if by_column else x).tolist(),
        "targets": (targets.T if by_column else targets).tolist(),
        "by_column": bool(by_column),
        "layout": layout,
        "temperature": pick(1, 1, 0.5, 2),
        "log_base": pick("e", "e", "2"),
        "reduction": pick("mean", "sum"),
        "learning_rate": pick(0.1, 0.5),
    }
    if folded:
        problem["bias_in_weights"] = folded
    if layers == 2:
        problem["activation"] = pick("relu", "sigmoid", "tanh", "none")
    for number, ins, outs in zip("12"[-layers:], sizes, sizes[1:], strict=False):
        weights = numbers(ins + bool(folded), outs)
        problem[f"W{number}"] = (weights.T if layout == "CxH" else weights).tolist()
        if not folded and pick(True, True, False):
            problem[f"b{number}"] = numbers(outs).tolist()
    return problem


def random_attention(seed):
    """From Q and K, from projections or from scores, with any scale and mask."""
    rng = np.random.default_rng(seed)

    def numbers(*shape):
        return rng.normal(0, 1, shape).round(1 + seed % 2)

    start, (keys, width, values) = seed % 3, rng.integers(2, 5, 3)
    queries = keys if start == 1 else rng.choice([1, 2, keys])
    problem = {"V": numbers(keys, values)}
    if start == 0:
        problem |= {"Q": numbers(queries, width), "K": numbers(keys, width)}
    elif start == 1:
        problem = {"WQ": numbers(3, width), "WK": numbers(3, width), "WV": numbers(3, values)}
        if rng.random() < 0.5:
            problem = {name: W.T for name, W in problem.items()} | {"layout": np.str_("CxH")}
        problem["x"] = numbers(keys, 3)
    else:
        problem["scores"] = numbers(queries, keys)
    problem = {name: each.tolist() for name, each in problem.items()}
    if rng.random() < 0.4:
        problem["divide_by"] = int(rng.choice([1, 2, 8]))
    if queries == keys and rng.random() < 0.5:
        problem["mask"] = "causal"
    elif rng.random() < 0.4:
        problem["mask"] = [0.5, *[0] * (keys - 2), "-inf"]
    return problem


def exact(values):
    def number(value):
        return value if isinstance(value, mpmath.mpf) else mpmath.mpf(str(value))

    return np.frompyfunc(number, 1, 1)(np.array(values, object))


def each(function, values):
    return np.frompyfunc(function, 1, 1)(values)


ACTIVATIONS = {
    "relu": lambda z: max(z, 0),
    "sigmoid": mpmath.sigmoid,
    "tanh": mpmath.tanh,
    "none": lambda z: z,
}


def oracle(problem):
    """The forward stages and the loss in mpmath, at 120 digits, with a row for each sample."""

    def rows(values):
        values = np.atleast_2d(exact(values))
        return values.T if problem.get("by_column") else values

    def dot_products(inputs, name):
        weights = exact(problem[name])
        ones = np.ones((len(inputs), 1), int)
        padded = {None: [inputs], "first": [ones, inputs], "last": [inputs, ones]}
        inputs = np.hstack(padded[problem.get("bias_in_weights")])
        return inputs @ (weights if problem["layout"] == "HxC" else weights.T)

    stages, hidden = {}, rows(problem.get("x", problem.get("hidden")))
    if "W1" in problem:
        stages["z1"] = dot_products(hidden, "W1") + exact(problem.get("b1", 0))
        stages["hidden"] = hidden = each(ACTIVATIONS[problem["activation"]], stages["z1"])
    dots = dot_products(hidden, "W2")
    logits = dots + exact(problem.get("b2", 0))
    scaled = logits / exact(problem["temperature"])
    shifted = scaled - scaled.max(axis=1, keepdims=True)
    exps = each(mpmath.exp, shifted)
    p = exps / exps.sum(axis=1, keepdims=True)
    target = problem.get("targets", problem.get("target"))
    shares = rows(target) if isinstance(target, list) else exact([np.eye(p.shape[1])[target]])
    unit = 1 if problem["log_base"] == "e" else mpmath.log(int(problem["log_base"]))
    losses = -(shares * each(mpmath.log, p)).sum(axis=1) / unit
    return stages | {
        "dot_products": dots,
        "logits": logits,
        "shifted": shifted,
        "exp": exps,
        "sum": exps.sum(axis=1),
        "probabilities": p,
        "log_probabilities": each(mpmath.log, p),
        "loss": losses.sum() / (len(losses) if problem.get("reduction") != "sum" else 1),
    }


def as_laid_out(values, problem):
    """An oracle's stage as the JSON has it, in the nearest doubles."""
    values = np.array(each(lambda value: float(mpmath.chop(value, 1e-110)), values), float)
    if values.ndim and len(values) == 1:
        return values[0].tolist()
    return (values.T if problem.get("by_column") else values).tolist()


def slopes(problem, key):
    """The loss's gradient by finite differences. Going down makes the ReLU's slope at 0 count."""
    step, loss = mpmath.mpf("1e-40"), oracle(problem)["loss"]
    gradient = exact(problem[key])
    for place in np.ndindex(gradient.shape):
        moved = exact(problem[key])
        moved[place] -= step
        gradient[place] = (loss - oracle(problem | {key: moved})["loss"]) / step
    return gradient


def verdicts(result):
    return [stage["verdict"] for stage in result["stages"].values()]


def ids(result):
    return [mistake["id"] for mistake in result["mistakes"]]


def common_mistakes(problem):
    """The probabilities that each gives."""
    hidden, weights, bias = (np.array(problem[key]) for key in ("hidden", "W2", "b2"))
    logits = hidden @ weights + bias
    return {
        "bias_omitted": softmax(logits - bias),
        "relu_on_logits": softmax(np.maximum(logits, 0)),
        "exp_skipped": logits / logits.sum(),
        "sigmoid": expit(logits),
    }


OPERATIONS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    "exp": mpmath.exp,
    "ln": mpmath.log,
    "lg": lambda x: mpmath.log(x, 2),
    "log": mpmath.log10,
    "max": lambda *values: max(values),
    "tanh": mpmath.tanh,
    "step": lambda z: mpmath.mpf(z > 0),
    "sqrt": mpmath.sqrt,
    "abs": abs,
    "sigmoid": mpmath.sigmoid,
}


def calculate(text):
    """A calculator for the printed arithmetic."""
    text = re.sub(r"√([\d.]+)", r"sqrt(\1)", text).replace("√(", "sqrt(")
    text = text.replace("^", "**").replace("×", "*")
    text = re.sub(r" \[[^=≈]+?\]+", "", text).replace("log2", "lg").replace("log10", "log")

    def value(node):
        match node:
            case ast.BinOp(left, op, right):
                return OPERATIONS[type(op)](value(left), value(right))
            case ast.UnaryOp(op, operand):
                return OPERATIONS[type(op)](value(operand))
            case ast.Call(ast.Name(name), arguments):
                return OPERATIONS[name](*map(value, arguments))
            case ast.Name("e"):
                return mpmath.e + 0
        return mpmath.mpf(ast.get_source_segment(text, node))

    return value(ast.parse(text, mode="eval").body)
