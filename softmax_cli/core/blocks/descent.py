"""One step of gradient descent, and the same samples through the new weights."""

from collections.abc import Sequence

import numpy as np

from softmax_cli.core.stage import ONE, Stage, given
from softmax_cli.maths.arithmetic import Array

_RESULTS = ("logits", "probabilities", "loss")


def updates(forward: Sequence[Stage], rate: Array) -> list[Stage]:
    stages = [given("rate", "rate", (ONE, ONE), rate)]
    for stage in forward:
        if stage.kind in ("weights", "biases"):
            needs = (stage.name, "rate", f"grad_{stage.name}")
            stages.append(
                Stage(new(stage.name), "update", stage.axes, needs, _step, turned=stage.turned)
            )
    return stages


def again(forward: Sequence[Stage]) -> list[Stage]:
    """Each stage that the weights reach, under a new name."""
    changed = {stage.name for stage in forward if stage.kind in ("weights", "biases")}
    stages = []
    for stage in forward:
        if changed.intersection(stage.needs):
            needs = tuple(new(name) if name in changed else name for name in stage.needs)
            listed = stage.name in _RESULTS
            stages.append(stage._replace(name=new(stage.name), needs=needs, listed=listed))
            changed.add(stage.name)
    return stages


def new(name: str) -> str:
    return f"new_{name}"


def old(name: str) -> str:
    return name.removeprefix("new_")


def _step(values: Array, rate: Array, gradient: Array) -> Array:
    return np.asarray(values - rate * gradient)
