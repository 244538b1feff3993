"""A hidden layer's activation, and its slope on the way back."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from softmax_cli.core.problem import Activation
from softmax_cli.core.stage import Axis, Block, Stage, copy
from softmax_cli.maths.arithmetic import Array, divide, exp, tanh


class Function(NamedTuple):
    value: Callable[[Array], Array]
    # From the input z and the output h.
    slope: Callable[[Array, Array], Array]


def sigmoid(z: Array) -> Array:
    return divide(z * 0 + 1, 1 + exp(-z))


FUNCTIONS = {
    "relu": Function(lambda z: z * (z > 0), lambda z, h: z * 0 + (z > 0)),
    "sigmoid": Function(sigmoid, lambda z, h: h * (1 - h)),
    "tanh": Function(tanh, lambda z, h: 1 - h * h),
}


def activation(name: Activation, z: str, h: str, axes: tuple[Axis, ...]) -> Block:
    if name == "none":
        return Block([copy(h, z, axes)], [copy(f"grad_{z}", f"grad_{h}", axes)])
    value, slope = FUNCTIONS[name]
    return Block(
        [Stage(h, "activation", axes, (z,), value)],
        [
            Stage("slope", "slope", axes, (z, h), slope, listed=False),
            Stage(f"grad_{z}", "gate", axes, (f"grad_{h}", "slope"), np.multiply),
        ],
    )
