"""Top-k and then top-p: the probabilities that a language model samples from."""

import numpy as np

from softmax_cli.core.problem import Problem
from softmax_cli.core.stage import Stage
from softmax_cli.maths.arithmetic import Array, divide, is_exact, total

# In float64, 0.7 + 0.2 falls just short of 0.9, which it is meant to reach.
_FLOAT_SLACK = 1e-12


def sampling(problem: Problem) -> list[Stage]:
    if problem.top_k is None and problem.top_p is None:
        return []

    def filtered(p: Array) -> Array:
        kept = top_p(top_k(p, problem.top_k), problem.top_p)
        return divide(kept, total(kept))

    axes = (problem.samples, problem.classes)
    return [Stage("filtered", "filter", axes, ("probabilities",), filtered)]


def top_k(p: Array, k: int | None) -> Array:
    """The k likeliest, and 0 for the others."""
    if k is None or k >= p.shape[-1]:
        return p
    return _down_to(p, _descending(p)[..., k - 1 : k])


def top_p(p: Array, share: Array | None) -> Array:
    """The fewest likeliest that hold this share of the total, and 0 for the others."""
    if share is None or (share == 1).all():
        return p
    ordered = _descending(p)
    goal = share * total(p) * (1 if is_exact(p) else 1 - _FLOAT_SLACK)
    last = (ordered.cumsum(axis=-1) - goal >= 0).argmax(axis=-1, keepdims=True)
    return _down_to(p, np.take_along_axis(ordered, last, axis=-1))


def _descending(p: Array) -> Array:
    return np.sort(p, axis=-1)[..., ::-1]


def _down_to(p: Array, least: Array) -> Array:
    """Every class that ties at the cut is kept."""
    return np.asarray(p * (p - least >= 0))
