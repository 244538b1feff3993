"""What to show of an axis that is too long to show whole, and what the rest comes to."""

from typing import Any, NamedTuple

import numpy as np

from softmax_cli import limits
from softmax_cli.core.working import Step, Working
from softmax_cli.errors import InputError
from softmax_cli.maths.arithmetic import Array, calculating, floats

DEFAULT_TOP = 10
# How many of a long run of units, weights or samples are shown.
HANDFUL = 5


class Split(NamedTuple):
    """The indexes of an array that are shown, and those that are not."""

    shown: list[int]
    rest: Array

    def total_of_rest(self, values: Array) -> Any:
        with calculating():
            return values[self.rest].sum()


def split(size: int, shown: list[int]) -> Split:
    hidden = np.ones(size, bool)
    hidden[shown] = False
    return Split(shown, np.flatnonzero(hidden))


def first_samples(count: int) -> Split:
    return split(count, list(range(count if count <= limits.FEW_SAMPLES else HANDFUL)))


def likeliest_classes(working: Working, top: int | None) -> Split:
    """All classes in their order, or the first sample's likeliest and then its target."""
    problem = working.problem
    classes = problem.classes.size
    if top is None:
        top = DEFAULT_TOP if classes > limits.FEW_CLASSES else classes
    if min(top, classes) > limits.SHOWN_CLASSES:
        raise InputError(
            f"the tables show at most {limits.SHOWN_CLASSES:,} classes. Lower --top, or use "
            "--json, which has them all."
        )
    if top >= classes:
        return split(classes, list(range(classes)))
    shown = descending(ranking(working))[:top]
    if problem.target is not None:
        wanted = descending(problem.target[0])[: max(top, DEFAULT_TOP)]
        shown += [index for index in wanted if problem.target[0, index] and index not in shown]
    return split(classes, shown)


def ranking(working: Working) -> Array:
    """What puts the first sample's classes in order: the logits, where there are any."""
    return np.asarray(Step(working, working.plan["prediction"]).operand(0)[0])


def largest_entries(values: Array, count: int = HANDFUL, few: int = limits.FEW_UNITS) -> Split:
    """All of a few entries in their order, or the largest of many, by size."""
    if len(values) <= few:
        return split(len(values), list(range(len(values))))
    return split(len(values), descending(np.abs(floats(values)))[:count])


def descending(values: Array) -> list[int]:
    with calculating():
        return list(np.argsort(-values, kind="stable").tolist())
