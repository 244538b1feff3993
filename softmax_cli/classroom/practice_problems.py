"""Problems for pencil and paper, made from a seed.

Teachers hand out seeds, so nothing here may change what a seed gives. That is why the mistakes
are worked here and not by the marker, and why only `random()` is used: Python keeps its
sequence the same.
"""

import random
from itertools import combinations
from typing import Any

import numpy as np

from softmax_cli.maths.arithmetic import Array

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
    with np.errstate(all="ignore"):
        answers = _right_and_mistaken(hidden[0], weights, bias[0])
        gaps = [np.abs(one - other).max() for one, other in combinations(answers, 2)]
    return round(float(np.nan_to_num(gaps).min()), 9)


def _right_and_mistaken(hidden: Array, weights: Array, bias: Array) -> list[Array]:
    """The probabilities, and what the common mistakes make of them."""

    def probabilities(values: Array) -> Array:
        return np.asarray(values / values.sum())

    dots = hidden @ weights
    z = dots + bias
    logits = [z, dots, dots - bias, np.maximum(z, 0), -z, z * np.log(10), z * np.log(2)]
    logits += [weights @ hidden + bias] if len(weights) == len(weights.T) else []
    logits += [probabilities(np.exp(z))]
    others = [probabilities(z), probabilities(np.exp(z) - z.max()), np.exp(z) / z.sum(), np.exp(z)]
    return [*(probabilities(np.exp(each)) for each in logits), *others, 1 / (1 + np.exp(-z))]
