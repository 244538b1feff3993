"""Problems for pencil and paper, made from a seed.

Teachers hand out seeds, so nothing here may change what a seed gives. That is why the mistakes
are listed by name, and why only `random()` is used: Python keeps its sequence the same.
"""

import random
from itertools import combinations
from typing import Any

import numpy as np

from softmax_cli.core.arithmetic import calculating
from softmax_cli.core.plan import Plan
from softmax_cli.core.problem import Layer, Problem
from softmax_cli.marking.catalogue import mistakes
from softmax_cli.marking.trial import Trial
from softmax_cli.marking.ways import plain_way

_TO_TELL_APART = {
    ("bias_omitted", "logits", None),
    ("bias_subtracted", "logits", None),
    ("transposed_weights", "dot_products", None),
    ("relu_on_logits", "logits", None),
    ("negated_logits", "logits", None),
    ("exp_skipped", "exp", None),
    ("max_after_exp", "exp", None),
    ("wrong_exp_base", "exp", 10),
    ("wrong_exp_base", "exp", 2),
    ("raw_denominator", "sum", None),
    ("not_normalized", "probabilities", None),
    ("sigmoid", "probabilities", None),
    ("softmax_twice", "probabilities", None),
}
# Large enough that a step shows at 3 decimals.
LEARNING_RATE = 0.5
_APART = 0.03
_TRIES = 400
_TARGETS = 2**64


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


def practice_target(seed: int, classes: int) -> int:
    """From a stream of its own, so that asking for a loss leaves the problem as it is."""
    return int(random.Random(seed + _TARGETS).random() * classes)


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
    hidden, weights, bias = (np.array(drawn[key], ndmin=2) for key in ("hidden", "W2", "b2"))
    logits = np.sort((hidden @ weights + bias)[0])
    # Logits have two decimals, so no comparison here is near enough to depend on the machine.
    has_close_leaders = logits[-1] - logits[-2] < 0.095
    if has_close_leaders or np.abs(logits).max() > 3.005 or abs(logits.sum()) < 0.195:
        return -1.0
    plan = Plan(Problem("hidden", hidden, (Layer(weights, bias),)))
    suspects = [
        (mistake,)
        for mistake in mistakes(plan, "probabilities")
        if (mistake.id, *mistake.sites, mistake.detail) in _TO_TELL_APART
        if mistake.id != "transposed_weights" or len(weights) == len(weights.T)
    ]
    answers = Trial(plan, plain_way("none"), 0, [(), *suspects])["probabilities"]
    with calculating():
        gaps = [np.abs(one - other).max() for one, other in combinations(answers, 2)]
    return round(float(np.nan_to_num(gaps).min()), 9)
