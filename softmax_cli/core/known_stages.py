"""Every stage that any problem can have, and what a problem lacks for one of them.

Both are read off the plans of a problem that has everything, so neither is a list to keep up.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Layer, Problem

_ONE, _TWO = np.ones((1, 1)), np.ones((2, 1))
_LAYER = Layer(_ONE, _ONE)
_EVERYTHING = Problem(
    "x", _ONE, (_LAYER, _LAYER), "relu", temperature=_ONE, top_k=1, target=_ONE, learning_rate=_ONE
)
PLANS = [Plan(replace(_EVERYTHING, inputs=rows, target=rows)) for rows in (_ONE, _TWO)]
STAGES = {stage.name: stage for plan in PLANS for stage in plan if stage.listed}


def lacking(problem: Problem, name: str) -> str:
    """What the problem would need in order to have a stage that is not in its plan."""
    whole = next(plan.problem for plan in PLANS if name in plan)
    for need, change in _lacks(problem):
        if name not in Plan(replace(whole, **change)).listed:
            return need
    return "a smaller problem"


def _lacks(problem: Problem) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each thing that the problem does not have, with the change that takes it from another."""
    if len(problem.layers) < 2:
        yield "a hidden layer", {"start": "hidden", "layers": (_LAYER,)}
    if not problem.layers:
        yield "a layer", {"start": "logits", "layers": ()}
    if problem.start == "probabilities":
        yield "logits", {"start": "probabilities", "layers": (), "temperature": None}
    for need, setting in (
        ("a temperature", "temperature"),
        ("a target", "target"),
        ("a learning rate", "learning_rate"),
    ):
        if getattr(problem, setting) is None:
            yield need, {setting: None}
    yield "top-k or top-p", {"top_k": None}
    yield "a bias of its own", {"layers": (Layer(_ONE, None),) * 2}
    if problem.samples.size == 1:
        yield "several samples", {"inputs": _ONE, "target": _ONE}
    else:
        yield "one sample", {"inputs": _TWO, "target": _TWO}
