"""Problems for pencil and paper, made from a seed.

Teachers hand out seeds, so nothing here may change what a seed gives. That is why the mistakes
are listed by name, and why only `random()` is used: Python keeps its sequence the same.
"""

import random
from itertools import combinations
from typing import Any

import numpy as np

from softmax_cli.core.arithmetic import calculating
from softmax_cli.core.problem import Layer, Problem
from softmax_cli.marking.catalogue import catalogue
from softmax_cli.marking.routes import Passes, Route, Routes

_TO_TELL_APART = {
    ("bias_omitted", "logits"),
    ("bias_subtracted", "logits"),
    ("transposed_weights", "dot_products"),
    ("relu_on_logits", "logits"),
    ("negated_logits", "logits"),
    ("exp_skipped", "exp"),
    ("max_after_exp", "exp"),
    ("wrong_exp_base", "exp"),
    ("raw_denominator", "sum"),
    ("not_normalized", "probabilities"),
    ("sigmoid", "probabilities"),
    ("softmax_twice", "probabilities"),
}
_APART = 0.03
_TRIES = 400


def practice_problem(seed: int, units: int, classes: int) -> dict[str, Any]:
    """The keys of a problem file: the first draw that suits or, failing that, the best."""
    rng = random.Random(seed)
    best, best_gap = {}, -np.inf
    for _ in range(_TRIES):
        drawn = _draw(rng, units, classes)
        gap = _smallest_gap(drawn)
        if gap >= _APART:
            return drawn
        if gap > best_gap:
            best, best_gap = drawn, gap
    return best


def _draw(rng: random.Random, units: int, classes: int) -> dict[str, Any]:
    def whole(below: int) -> int:
        return int(rng.random() * below)

    def signed(count: int) -> list[float]:
        return [(1 + whole(9)) * (1 - 2 * whole(2)) / 10 for _ in range(count)]

    hidden = [(2 + whole(14)) / 10 for _ in range(units)]
    if units > 2:
        hidden[whole(units)] = 0.0
    return {"hidden": hidden, "W2": [signed(classes) for _ in hidden], "b2": signed(classes)}


def _smallest_gap(drawn: dict[str, Any]) -> float:
    """How near the two nearest answers are, among the right one and the mistaken ones."""
    layer = Layer(np.array(drawn["W2"]), np.array(drawn["b2"]), "HxC")
    problem = Problem(np.array(drawn["hidden"]), layer, np.ones(1))
    route = Routes([Route(shift=False)])
    right = Passes(problem, route, {})
    logits = np.sort(right["logits"].ravel())
    # Logits have two decimals, so no comparison here is near enough to depend on the machine.
    has_close_leaders = logits[-1] - logits[-2] < 0.095
    if has_close_leaders or np.abs(logits).max() > 3.005 or abs(logits.sum()) < 0.195:
        return -1.0
    mistaken = [
        Passes(problem, route, steps)
        for mistake, steps in catalogue(problem)
        if (mistake.id, mistake.stage) in _TO_TELL_APART
    ]
    answers = [working["probabilities"] for working in (right, *mistaken)]
    with calculating():
        gaps = [np.abs(one - other).max() for one, other in combinations(answers, 2)]
    return round(float(np.nan_to_num(gaps).min()), 9)
