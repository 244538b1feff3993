"""A dense layer: input · W + b."""

from functools import partial
from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.problem import End, Layer, Problem
from softmax_cli.core.stage import ONE, Axis, Block, Stage, copy, given
from softmax_cli.maths.arithmetic import Array, times_matrix


class Names(NamedTuple):
    input: str
    weights: str
    bias: str
    output: str


def dense(
    problem: Problem, layer: Layer, names: Names, ins: Axis, outs: Axis, spelt: bool
) -> Block:
    """A layer that is `spelt` out lists its products and dot products too."""
    x, w, b, z = names
    samples, end, by_class = problem.samples, problem.bias_in_weights, problem.layout == "CxH"
    rows = Axis(ins.noun, ins.size + 1) if end else ins
    forward = [given(w, "weights", (rows, outs), layer.weights)._replace(turned=by_class)]
    if end:
        x = f"{names.input}_and_1"
        stage = Stage(x, "with_one", (samples, rows), (names.input,), partial(with_one, end=end))
        forward.append(stage._replace(listed=False, rounded=False))

    dots = "dot_products" if spelt else z if layer.bias is None else f"{z}_before_bias"
    dot = Stage(dots, "dot", (samples, outs), (x, w), times_matrix)
    if spelt and samples.size * layer.weights.size <= limits.EXACT_PRODUCTS:
        axes = (samples, rows, outs)
        forward.append(Stage("products", "products", axes, (x, w), products, turned=by_class))
        dot = dot._replace(needs=(x, w, "products"), work=lambda x, w, terms: terms.sum(axis=-2))
    is_shown = spelt or dots == z
    forward.append(dot._replace(listed=is_shown, rounded=is_shown))
    if layer.bias is not None:
        forward.append(given(b, "biases", (ONE, outs), layer.bias))
        forward.append(Stage(z, "bias", (samples, outs), (dots, b), np.add))
    elif spelt:
        forward.append(copy(z, dots, (samples, outs)))

    def back(g: Array, weights: Array) -> Array:
        return times_matrix(g, problem.without_bias(weights).swapaxes(-1, -2))

    g = f"grad_{z}"
    backward = [
        Stage(f"grad_{b}", "bias_gradient", (ONE, outs), (g,), over_samples),
        Stage(f"grad_{w}", "weight_gradient", (rows, outs), (x, g), outer, turned=by_class),
        Stage(f"grad_{names.input}", "input_gradient", (samples, ins), (g, w), back),
    ]
    # Only the output layer hands a gradient on: nothing comes before x.
    return Block(forward, backward if outs.noun == "class" else backward[:-1])


def products(inputs: Array, weights: Array) -> Array:
    return np.asarray(inputs[..., :, :, None] * weights[..., None, :, :])


def outer(inputs: Array, gradient: Array) -> Array:
    """Each input times each output's gradient, added up over the samples."""
    return np.asarray(inputs.swapaxes(-1, -2) @ gradient)


def over_samples(values: Array) -> Array:
    return np.asarray(values.sum(axis=-2, keepdims=True))


def with_one(inputs: Array, end: End) -> Array:
    """The inputs, with the 1 that a bias among the weights multiplies."""
    one = inputs[..., :1] * 0 + 1
    return np.concatenate([one, inputs] if end == "first" else [inputs, one], axis=-1)
