"""What to show of a layer that is too large to show whole, and what the rest comes to."""

from typing import NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.arithmetic import Array, calculating, floats
from softmax_cli.core.steps import outer
from softmax_cli.core.working import Working

DEFAULT_TOP = 10
_LARGEST_TERMS = 3


class Split(NamedTuple):
    """The indexes of an array that are shown, and those that are not."""

    shown: list[int]
    rest: Array

    def total_of_rest(self, values: Array) -> object:
        with calculating():
            return values[self.rest].sum()


def split(size: int, shown: list[int]) -> Split:
    hidden = np.ones(size, bool)
    hidden[shown] = False
    return Split(shown, np.flatnonzero(hidden))


def likeliest_classes(working: Working, top: int | None) -> Split:
    """All classes in their order, or the likeliest first and then the target."""
    problem = working.problem
    classes = problem.classes
    if top is None:
        top = DEFAULT_TOP if classes > limits.FEW_CLASSES else classes
    if top >= classes:
        return split(classes, list(range(classes)))
    shown = _descending(working["logits"])[:top]
    if problem.target is not None:
        wanted = _descending(problem.target)[: max(top, DEFAULT_TOP)]
        shown += [index for index in wanted if problem.target[index] and index not in shown]
    return split(classes, shown)


def largest_entries(
    values: Array, count: int = _LARGEST_TERMS, few: int = limits.FEW_UNITS
) -> Split:
    """All of a few entries in their order, or the largest of many, by size."""
    if len(values) <= few:
        return split(len(values), list(range(len(values))))
    return split(len(values), _descending(np.abs(floats(values)))[:count])


def products_for(working: Working, index: int) -> Array:
    """The terms of one class's dot product."""
    if working.layer.is_small:
        return np.asarray(working["products"][:, index])
    with calculating():
        return np.asarray(working.problem.inputs * working.layer.weights[:, index])


def shares_of_hidden_gradient(working: Working, unit: int) -> Array:
    """The terms of one activation's gradient."""
    with calculating():
        return np.asarray(working.layer.weights[unit] * working["grad_logits"])


def corner_of_weights_gradient(working: Working, units: list[int], classes: list[int]) -> Array:
    """Part of a matrix that may be too large to build."""
    with calculating():
        corner = outer(working.problem.inputs[units], working["grad_logits"][classes])
    return working.kept("grad_W2", corner)


def _descending(values: Array) -> list[int]:
    with calculating():
        return [int(index) for index in np.argsort(-values, kind="stable")]
